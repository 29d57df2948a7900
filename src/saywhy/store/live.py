"""A model that follows its folder, whichever process writes to it."""

import gc
import os
import threading
import time
import weakref
from contextlib import suppress

from saywhy.arrays import Stored
from saywhy.errors import StorageError
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.state import ModelState
from saywhy.store import files
from saywhy.store.erasure import rows_to_erase
from saywhy.store.folder import Folder
from saywhy.store.forgetting import finish_erasures
from saywhy.store.overlay import Overlay
from saywhy.store.tombstones import Erased

TRUSTED_SECONDS = 1  # A tool that restores a folder may set its times back.


class Live:
    def __init__(self, folder: Folder) -> None:
        self.folder, self._source = folder, str(folder.source)
        self._lock = threading.Lock()
        self._version = 0
        # Every write adds or renames a file in `source/`, and so sets its time.
        self._touched: int | None = None
        self._trusted_until = 0.0  # Until then, that time alone is checked.
        self._open()
        self.tidy()

    def now(self) -> ModelState:
        with self._lock:
            touched, moment = self._last_touched(), time.monotonic()
            if touched == self._touched and moment < self._trusted_until:
                return self._overlay.state
            until = moment + TRUSTED_SECONDS if touched and _is_past(touched) else 0
            self.folder.events.may_exist = self.folder.events.path.exists()
            if self.folder.current() != self._current:
                old = _weak_parts(self.base[1])
                self._open()
                if any(part() is not None for part in old):
                    gc.collect()  # A cache in a reference cycle would keep the old files mapped.
            version = self.folder.journal.version()
            if version != self._version:
                self._overlay.catch_up()
            self._version, self._touched, self._trusted_until = version, touched, until
            return self._overlay.state

    @property
    def settled(self) -> bool:
        """A hint that `now` has nothing to wait for."""
        return not self._lock.locked() and self._touched is not None and self._touched == self._last_touched()

    def forget(self, erased: Erased) -> int:
        """Erase from results at once, and then from every file. Gives the number of reviews removed."""
        count = _count(self.now(), erased)
        self.folder.journal.erase(erased)
        self.folder.events.erase(erased)
        with self.folder.writing():
            clean = finish_erasures(self.folder)
        # This process lets go of the old files, which on some systems it must before they can be removed.
        self.now()
        if not clean and not self.tidy():
            log.warning(
                f"The files of {self.folder.path} are not yet clean, since a program has the old ones "
                "open. They go when the model is next opened after that."
            )
        return count

    def tidy(self) -> bool:
        """Finish what an earlier write left undone, if the folder is free. Whether all is done."""
        if not self.folder.leftovers() and not any(self.folder.journal.unfinished().values()):
            return True
        with suppress(StorageError), self.folder.writing(wait=False):
            return finish_erasures(self.folder) and self.folder.sweep()
        return False

    def _last_touched(self) -> int | None:
        try:
            return files.modified(self._source)
        except OSError:
            return None

    def _open(self) -> None:
        self.folder.journal.close()
        generation, fitted = self.base = self.folder.read()
        self._current = self.folder.name_of(generation.path)
        self._overlay, self._version = Overlay(self.folder, generation, fitted), 0


def _is_past(modified: int) -> bool:
    """Whether a write from now on would get a later time. Windows may set a folder's time late."""
    tick = 0.05e9 if modified % 10**9 else 2e9  # Some file systems count in whole seconds.
    return os.name == "posix" and time.time_ns() - modified > tick


def _weak_parts(fitted: FittedModel) -> list[weakref.ref]:
    parts = [*vars(fitted).values(), *vars(fitted.segment).values(), fitted.segment.archive.texts]
    return [weakref.ref(part) for part in parts if isinstance(part, Stored)]


def _count(state: ModelState, erased: Erased) -> int:
    return sum(len(rows_to_erase(segment, state.catalog, erased)) for segment in state.all_segments)
