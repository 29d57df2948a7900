"""A model folder: its lock, the CURRENT file that names a generation, and the switch to a new one."""

import errno
import json
import os
import shutil
import sqlite3
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from saywhy.errors import SaywhyError, StorageError
from saywhy.methods import parse_method
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.store import codec, derived, files, format1
from saywhy.store.events import EventLog
from saywhy.store.journal import Journal
from saywhy.store.source import FORMAT, MANIFEST, Generation, Source, damaged
from saywhy.store.stamp import stamp
from saywhy.workers import Threads

if TYPE_CHECKING:
    from filelock import BaseFileLock

MARKER = "SAYWHY"
LATER = "later"  # Within a fitted model's folder: the reviews that came since, mined
READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
DAMAGE = (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, sqlite3.DatabaseError)


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self.source, self.derived = self.path / "source", self.path / "derived"
        self.journal = Journal(self.source / "journal.sqlite")
        self.events = EventLog(self.source / "events.sqlite")
        self._current, self._previous = str(self.path / "CURRENT"), self.source / "PREVIOUS"

    def check_ours(self) -> None:
        """Refuse a path that holds anything but a model which this release can replace."""
        if (self.path / MARKER).is_file():
            if os.path.exists(self._current):
                self._check_format(self.current())
        elif self.path.exists() and not (self.path.is_dir() and not any(self.path.iterdir())):
            raise SaywhyError(f"{self.path} exists and is not a saywhy model; choose another path")

    @property
    def is_new(self) -> bool:
        return not (os.path.exists(self._current) or self.journal.path.exists())

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """Hold the one writer's lock, making the folder if need be."""
        self.check_ours()
        try:
            if not (self.path / MARKER).exists():
                self._create()
            with self._lock.acquire(blocking=wait):
                files.make_folder(self.source)
                yield
        except OSError as error:
            raise StorageError(f"cannot write the model {self.path}: {error.strerror or error}") from error

    def _create(self) -> None:
        """Make the folder its owner's alone. An empty one that was set up for a group stays the group's."""
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        mode = self.path.stat().st_mode
        with suppress(PermissionError):  # Another user made it for this one.
            self.path.chmod(mode & 0o2770 if mode & stat.S_ISGID and mode & stat.S_IWGRP else 0o700)
        with suppress(FileExistsError):
            files.create_empty(self.path / MARKER)

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        # A thread that holds it may take it again.
        return FileLock(self.path / "lock", mode=self.path.stat().st_mode & 0o666 | 0o600)

    def name_of(self, generation: Path) -> str:
        """What CURRENT holds for a generation."""
        return f"{self.source.name}/{generation.name}"

    def current(self) -> str:
        """The current generation's path within the folder."""
        try:
            with open(self._current, "rb", buffering=0) as file:
                return file.read().decode(errors="replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            unfinished = (self.path / MARKER).exists()
            cause = (
                "it is damaged, or its first fit did not finish" if unfinished else "make one with saywhy fit"
            )
            raise StorageError(f"there is no saywhy model at {self.path}; {cause}") from None
        except OSError as error:
            raise StorageError(f"cannot read the model {self.path}: {error.strerror}") from error

    def generation(self) -> Generation:
        """The current generation, to which a format 1 folder is first migrated."""
        name = self.current()
        self._check_format(name)
        try:
            if self._is_format_1(name):
                with self._upgrading("has format 1"):
                    self.migrate()
                return self.generation()
            generation = Generation.open(self.path / name)
            marks = self.journal.marks()
            if generation.included > marks.reviews or generation.items_included > marks.items:
                # New entries would get numbers that count as fitted already, and never show.
                raise ValueError(f"{self.journal.path.name} is missing, or older than the model")
            return generation
        except SaywhyError:
            raise
        except DAMAGE as error:
            if name != self.current():
                return self.generation()  # A writer replaced it while it was being opened.
            raise damaged(self.path, error) from error

    def previous(self) -> Generation | None:
        """The generation that a rollback would return to."""
        with suppress(*DAMAGE):
            if (name := self._previous.read_text()) != self.current():
                return Generation.open(self.path / name)
        return None

    def read(self) -> tuple[Generation, FittedModel]:
        """The current generation and its fitted model, which is built if this release has none."""
        generation = self.generation()
        if fitted := self.fitted(generation):
            return generation, fitted
        if generation.path != self.path / self.current():
            return self.read()
        parse_method(generation.method)  # A user's own class may be all that is missing.
        with self._upgrading("has no index that this release can read"):
            generation = self.generation()
            if not self.fitted(generation):  # Otherwise another process built it while this one waited.
                log.info(f"Building the index of {self.path} from its reviews, once for this release.")
                self.write_derived(generation, derived.rebuild(generation))
            if not (fitted := self.fitted(generation)):
                raise StorageError(f"cannot read back the index that was written in {self.derived}")
            self.sweep()
        return generation, fitted

    def fitted(self, generation: Generation) -> FittedModel | None:
        try:
            return derived.read(self.derived_of(generation.path), generation)
        except OSError as error:
            raise StorageError(f"cannot read the model {self.path}: {error.strerror}") from error

    def publish(self, source: Source, fit: Callable[[], FittedModel] | None, previous: Path | None) -> None:
        """Write a generation and its fitted model, and `switch` to them.

        Call this, and the other methods that write, while `writing`.
        """
        with self.new_generation() as path, Threads(1) as aside:
            written = aside.submit(Generation.write, source, path)
            fitted, (generation, texts) = fit and fit(), written.result()
            if fitted:
                self.write_derived(generation, derived.paged(fitted, source.reviews, texts))
        self.switch(path, previous)

    def switch(self, generation: Path, previous: Path | None) -> None:
        """Make a generation the current one, and remove all others but `previous`."""
        if previous:
            self.replace_previous(previous)
        else:
            self._previous.unlink(missing_ok=True)
        self._point(Path(self._current), generation)
        self.sweep()

    def replace_previous(self, generation: Path) -> None:
        self._point(self._previous, generation)

    def return_to_previous(self) -> None:
        os.replace(self._previous, self._current)
        files.sync(self.path)
        self.sweep()

    @contextmanager
    def new_generation(self) -> Iterator[Path]:
        """An empty folder to fill, which is removed if that fails."""
        path = self.source / f"generation-{uuid.uuid4().hex[:12]}"
        files.make_folder(path)
        try:
            yield path
        except BaseException:
            files.remove([path, self.derived_of(path).parent])
            raise

    def _point(self, pointer: Path, generation: Path) -> None:
        draft = self.source / "draft"
        files.write_text(draft, self.name_of(generation))
        files.sync(self.source)
        os.replace(draft, pointer)
        files.sync(pointer.parent)

    def migrate(self, salvage: bool = False) -> None:
        """Turn a format 1 folder into format 2. Until CURRENT is switched, the old files stand untouched.

        With `salvage`, a damaged generation is passed over, for a fit that will replace it.
        """
        if not (os.path.exists(self._current) and self._is_format_1(name := self.current())):
            return
        self.journal.close()
        shutil.rmtree(self.source)  # What an earlier attempt left
        files.make_folder(self.source)
        format1.copy_journal(self.path, self.journal)
        try:
            source = format1.read_source(self.path / name, self.journal)
        except DAMAGE as error:
            if salvage:
                return
            raise damaged(self.path, error) from error
        log.info(f"Moving {self.path} to format {FORMAT}.")
        format1.drop_fitted(self.journal, source)
        self.publish(source, None, None)

    def leftovers(self) -> list[Path]:
        """Generations that are neither current nor previous, unapplied patches, and format 1's files."""
        kept = [Path(self.current()).name]
        with suppress(FileNotFoundError):
            kept.append(Path(self._previous.read_text()).name)
        generations = (
            path for home in (self.path, self.source, self.derived) for path in home.glob("generation-*")
        )
        return [
            *(path for path in generations if path.name not in kept),
            *self.path.glob(f"{format1.JOURNAL}*"),
            *(path for name in set(kept) for path in self.derived.glob(f"{name}/*/{codec.PATCHES}")),
        ]

    def sweep(self) -> bool:
        """Apply the patches, and remove the other leftovers. Whether all went."""
        for path in self.leftovers():
            if path.name != codec.PATCHES:
                files.remove([path])
            elif path.parent.name != stamp():  # Another release's, which builds its index again
                files.remove([path.parent])
            else:
                try:
                    codec.apply_patches(path.parent)
                except derived.DAMAGE:
                    files.remove([path.parent])
        return not self.leftovers()

    @contextmanager
    def _upgrading(self, need: str) -> Iterator[None]:
        try:
            with self.writing():
                yield
        except StorageError as error:
            cause = error.__cause__
            if not (isinstance(cause, OSError) and cause.errno in READ_ONLY):
                raise
            raise StorageError(
                f"the model {self.path} {need}, and cannot be written ({cause.strerror}); "
                f"run `saywhy upgrade {self.path}` once, as a user who can write to it"
            ) from error

    def derived_of(self, generation: Path) -> Path:
        """Each release has a folder of its own, so that two can share a model during an upgrade."""
        return self.derived / generation.name / stamp()

    def write_derived(
        self, generation: Generation, fitted: FittedModel, taken_from: Generation | None = None
    ) -> None:
        """Write a generation's fitted model. One `taken_from` another's takes over that one's files."""
        path = self.derived_of(generation.path)
        files.remove([path])
        for folder in self.derived, path.parent, path:
            files.make_folder(folder)
        derived.write(fitted, path, in_place=bool(taken_from))
        if taken_from:
            with suppress(OSError):
                (self.derived_of(taken_from.path) / LATER).rename(path / LATER)

    @staticmethod
    def _is_format_1(name: str) -> bool:
        return name.startswith("generation-")

    def _check_format(self, name: str) -> None:
        version = FORMAT
        with suppress(OSError, *DAMAGE):  # Damage is reported on reading, and a fit may replace it.
            version = int(json.loads((self.path / name / MANIFEST).read_bytes())["format"])
        if version > FORMAT:
            raise StorageError(
                f"the model {self.path} has format {version}, newer than this release's {FORMAT}; "
                "upgrade saywhy"
            )
