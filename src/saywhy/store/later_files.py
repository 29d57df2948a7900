"""Mined later reviews, kept beside a generation's fitted model so that no other process mines them again."""

from collections.abc import Mapping
from contextlib import suppress

from saywhy.errors import StorageError
from saywhy.store import codec, files
from saywhy.store.derived import DAMAGE
from saywhy.store.folder import LATER, Folder
from saywhy.store.later import Later, Run
from saywhy.store.source import Generation
from saywhy.store.tombstones import Erased

STATE = "state.stored"


class LaterFiles:
    def __init__(self, folder: Folder, generation: Generation) -> None:
        self._folder, self._generation = folder, generation
        self._path = folder.derived_of(generation.path) / LATER

    def state(self) -> Later | None:
        with suppress(OSError, *DAMAGE):
            return codec.read(self._path / STATE)
        return None

    def run(self, name: str) -> Run | None:
        with suppress(OSError, *DAMAGE):
            return codec.read(self._path / f"{name}.stored")
        return None

    def save(self, later: Later, runs: Mapping[str, Run]) -> bool:
        """Write what is new. Whether it could: the folder must be free, and nothing erased meanwhile."""
        folder, journal = self._folder, self._folder.journal
        with suppress(StorageError), folder.writing(wait=False):
            marks, held = journal.marks(), self.state()
            is_stale = marks.erasures != later.erasures or folder.current() != folder.name_of(
                self._generation.path
            )
            if is_stale or marks.is_erasing or (held and held.through > later.through):
                return False
            files.make_folder(self._path)
            paths = {self._path / f"{name}.stored": run for name, run in runs.items()}
            found = set(self._path.iterdir())
            for path in paths.keys() - found:
                codec.write(paths[path], path, whole=True)
            codec.write(later, self._path / STATE, whole=True)
            files.remove(found - {self._path / STATE, *paths})
            return True
        return False

    def erase(self, erased: Erased) -> bool:
        """Take what was erased out of these files, and remove all others like them. Whether that is done."""
        state, stale = self.state(), set(self._folder.derived.glob(f"*/*/{LATER}"))
        if state and erased["item"].isdisjoint(state.items):
            clean = {STATE, *(f"{name}.stored" for name in state.runs if self._scrub(name))}
            stale = stale - {self._path} | {path for path in self._path.iterdir() if path.name not in clean}
            files.sync(self._path)
        return files.remove(stale)

    def _scrub(self, name: str) -> bool:
        """Whether a run's file is clean now."""
        if not (run := self.run(name)):
            return False
        entries, run = run.entries, run.without_erased(self._folder.journal)  # This lets go of the file.
        with suppress(OSError):
            if run.entries != entries:
                codec.write(run, self._path / f"{name}.stored", whole=True)
            return True
        return False
