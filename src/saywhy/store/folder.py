"""A model folder: its lock, the CURRENT file that names a generation, and the switch to a new one."""

import errno
import json
import os
import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from saywhy.errors import SaywhyError, StorageError
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.store import derived, files, format1
from saywhy.store.journal import Journal
from saywhy.store.source import FORMAT, MANIFEST, Generation, damaged
from saywhy.store.stamp import stamp

MARKER = "SAYWHY"
READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
DAMAGE = (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, sqlite3.DatabaseError)


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self.source, self.derived = self.path / "source", self.path / "derived"
        self.journal = Journal(self.source / "journal.sqlite")
        self._current = str(self.path / "CURRENT")

    def check_ours(self) -> None:
        """Refuse a path that holds anything but a model which this release can replace."""
        if (self.path / MARKER).is_file():
            if os.path.exists(self._current):
                self._check_format(self.current())
        elif self.path.exists() and not (self.path.is_dir() and not any(self.path.iterdir())):
            raise SaywhyError(f"{self.path} exists and is not a saywhy model; choose another path")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the one writer's lock, making the folder if need be."""
        self.check_ours()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / MARKER).touch()
            with self._lock:
                self.source.mkdir(exist_ok=True)
                yield
        except OSError as error:
            raise StorageError(f"cannot write the model {self.path}: {error.strerror or error}") from error

    @cached_property
    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.path / "lock")  # A thread that holds it may take it again.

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
            if generation.included and generation.included > self.journal.last_review():
                # New reviews would get numbers that count as fitted already, and never show.
                raise ValueError(f"{self.journal.path.name} is missing, or older than the model")
            return generation
        except SaywhyError:
            raise
        except DAMAGE as error:
            if name != self.current():
                return self.generation()  # A writer replaced it while it was being opened.
            raise damaged(self.path, error) from error

    def read(self) -> tuple[Generation, FittedModel]:
        """The current generation and its fitted model, which is built if this release has none."""
        generation = self.generation()
        if fitted := self.fitted(generation):
            return generation, fitted
        if generation.path != self.path / self.current():
            return self.read()
        with self._upgrading("has no index that this release can read"):
            generation = self.generation()
            if not self.fitted(generation):  # Otherwise another process built it while this one waited.
                log.info(f"Building the index of {self.path} from its reviews, once for this release.")
                self._write_derived(generation.path, derived.build(generation.read()))
            if not (fitted := self.fitted(generation)):
                raise StorageError(f"cannot read back the index that was written in {self.derived}")
            self.sweep()
        return generation, fitted

    def fitted(self, generation: Generation) -> FittedModel | None:
        try:
            return derived.read(self._derived_of(generation.path))
        except OSError as error:
            raise StorageError(f"cannot read the model {self.path}: {error.strerror}") from error

    def publish(self, write: Callable[[Path], object], fit: Callable[[], FittedModel] | None) -> None:
        """Write a generation and its fitted model, switch to them, and remove the others.

        Call it while `writing`.
        """
        path = self.source / f"generation-{uuid.uuid4().hex[:12]}"
        path.mkdir()
        try:
            with ThreadPoolExecutor(1) as aside:
                written = aside.submit(write, path)
                if fit:
                    self._write_derived(path, fit())
                written.result()
            files.write_text(self.source / "CURRENT", f"{self.source.name}/{path.name}")
            files.sync(self.source)
        except BaseException:
            for unfinished in path, self._derived_of(path).parent:
                shutil.rmtree(unfinished, ignore_errors=True)
            raise
        os.replace(self.source / "CURRENT", self._current)
        files.sync(self.path)
        self.sweep()

    def migrate(self, salvage: bool = False) -> None:
        """Turn a format 1 folder into format 2. Until CURRENT is switched, the old files stand untouched.

        With `salvage`, a damaged generation is passed over, for a fit that will replace it.
        """
        if not (os.path.exists(self._current) and self._is_format_1(name := self.current())):
            return
        self.journal.close()
        shutil.rmtree(self.source)  # What an earlier attempt left
        self.source.mkdir()
        format1.copy_journal(self.path, self.journal)
        try:
            source = format1.read_source(self.path / name)
        except DAMAGE as error:
            if salvage:
                return
            raise damaged(self.path, error) from error
        log.info(f"Moving {self.path} to format {FORMAT}.")
        self.publish(partial(Generation.write, source), None)

    def sweep(self) -> None:
        """Remove all generations but the current one. Readers keep what they have mapped."""
        current = Path(self.current()).name
        for other in (
            p for home in (self.path, self.source, self.derived) for p in home.glob("generation-*")
        ):
            if other.name != current:
                shutil.rmtree(other)
        for old in self.path.glob(f"{format1.JOURNAL}*"):
            old.unlink()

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

    def _derived_of(self, generation: Path) -> Path:
        """Each release has a folder of its own, so that two can share a model during an upgrade."""
        return self.derived / generation.name / stamp()

    def _write_derived(self, generation: Path, fitted: FittedModel) -> None:
        path = self._derived_of(generation)
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        derived.write(fitted, path)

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
