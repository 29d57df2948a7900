"""A model folder: a marker, generations that never change, and a CURRENT file that names one."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from saywhy.errors import SaywhyError, StorageError
from saywhy.store import codec
from saywhy.store.journal import Journal
from saywhy.store.snapshot import Snapshot

FORMAT = 1
MARKER = "SAYWHY"


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self.journal = Journal(self.path / "journal.sqlite")
        self._current = str(self.path / "CURRENT")

    def check_ours(self) -> None:
        """Refuse a path that holds anything but a model which this release can replace."""
        if (self.path / MARKER).is_file():
            with suppress(OSError, KeyError, TypeError, UnicodeError, json.JSONDecodeError):
                if os.path.exists(self._current):
                    self._manifest(self.generation())  # A damaged model may be replaced.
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
                yield
        except OSError as error:
            raise StorageError(f"cannot write the model {self.path}: {error.strerror or error}") from error

    @cached_property
    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.path / "lock")  # A thread that holds it may take it again.

    def generation(self) -> str:
        try:
            with open(self._current, "rb", buffering=0) as file:
                return file.read().decode(errors="replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            unfinished = (self.path / MARKER).exists()
            cause = (
                "it is damaged, or its first fit did not finish" if unfinished else "make one with saywhy fit"
            )
            raise StorageError(f"there is no saywhy model at {self.path}; {cause}") from None

    def read(self) -> tuple[str, Snapshot]:
        """The current generation's name and content."""
        name = self.generation()
        try:
            snapshot = codec.read(self._manifest(name), self.path / name)
            if snapshot.included and snapshot.included > self.journal.last_review():
                # New reviews would get numbers that count as fitted already, and never show.
                raise ValueError(f"{self.journal.path.name} is missing, or older than the model")
            return name, snapshot
        except SaywhyError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            if name != self.generation():
                return self.read()  # A writer replaced it while it was being opened.
            raise StorageError(f"the model {self.path} is damaged ({error}); fit it again") from error

    def publish(self, snapshot: Snapshot) -> None:
        """Write a generation, switch to it, and remove the others. Call it while `writing`."""
        folder = self.path / f"generation-{uuid.uuid4().hex[:12]}"
        folder.mkdir()
        try:
            manifest = {"format": FORMAT, **codec.write(snapshot, folder)}
            _write(folder / "manifest.json", json.dumps(manifest))
            _write(folder / "CURRENT", folder.name)
            _sync(folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        os.replace(folder / "CURRENT", self._current)
        _sync(self.path)
        self.sweep()

    def sweep(self) -> None:
        """Remove all generations but the current one. Readers keep what they have mapped."""
        for other in self.path.glob("generation-*"):
            if other.name != self.generation():
                shutil.rmtree(other)

    def _manifest(self, name: str) -> dict:
        manifest = json.loads((self.path / name / "manifest.json").read_bytes())
        if manifest["format"] > FORMAT:
            raise StorageError(
                f"the model {self.path} has format {manifest['format']}, newer than this release's {FORMAT}; "
                "upgrade saywhy"
            )
        return manifest


def _write(path: Path, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    """Make a folder's entries durable. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
