"""Using a model in a process that was forked from one which had used it.

Polars's threads do not survive a fork, and its next call then waits for them for ever. So such a process
passes each call to a fresh interpreter, which opens the same folder.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable
from functools import cache, wraps
from inspect import isfunction
from pathlib import Path
from typing import Any, Self

from saywhy.errors import StorageError

_has_used_polars = _is_forked = False
_idle: list[Any] = []  # Interpreters that wait for a call
_unsaved: weakref.WeakSet["Forwarding"] = weakref.WeakSet()


class Forwarding:
    """A model whose public methods run in a fresh interpreter when they are called after a fork."""

    _path: str | None = None  # The folder that the interpreter opens
    _copy: str | None = None  # For an unsaved model, a temporary one, which is written at the first fork
    _is_copy = False  # Whether this was opened from such a folder, where changes would be lost

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _forwarded(member))

    @classmethod
    def _open(cls, path: str) -> Self:
        raise NotImplementedError

    def _write(self, path: str) -> None:
        raise NotImplementedError

    def _follow(self, path: str | os.PathLike[str] | None) -> None:
        """Say which folder the model is saved in, if any."""
        self._path = None if path is None else str(Path(path).absolute())
        (_unsaved.discard if self._path else _unsaved.add)(self)


def _forwarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def forwarded(model: Forwarding, *arguments: Any, **keywords: Any) -> Any:
        if not is_forked():
            return method(model, *arguments, **keywords)
        if not (path := model._path or model._copy):
            raise StorageError("the model could not be copied for this process; save it before forking")
        asked = type(model), path, not model._path, method.__name__, arguments, keywords
        result, saved = call(_answer, *asked)
        if saved:
            model._follow(saved)
        return result

    return forwarded


def _answer(
    cls: Any, path: str, is_copy: bool, method: str, arguments: tuple, keywords: dict[str, Any]
) -> tuple[Any, str | None]:
    """A method's result, and the folder that the model follows from now on, if it was saved."""
    model = cls._open(path) if method == "save" else _opened(cls, path)
    model._is_copy = is_copy
    return getattr(model, method)(*arguments, **keywords), model._path if method == "save" else None


@cache
def _opened(cls: type[Forwarding], path: str) -> Forwarding:
    return cls._open(path)


def is_forked() -> bool:
    """Whether calls must go through `call`. If not, the caller is about to use Polars."""
    global _has_used_polars
    _has_used_polars = True
    return _is_forked


def call(function: Any, *arguments: Any, **keywords: Any) -> Any:
    """Run a function in an idle interpreter, or in a new one. Each ends when this process does."""
    request = pickle.dumps((os.getcwd(), function, arguments, keywords))
    try:
        helper = _idle.pop()
    except IndexError:
        program = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as forking; forking.serve()"
        helper = subprocess.Popen(
            [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    try:
        pickle.dump(request, helper.stdin)
        helper.stdin.flush()
        answer = pickle.load(helper.stdout)
    except BaseException:
        helper.kill()
        helper.wait()
        raise
    _idle.append(helper)
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def run(function: Any, **keywords: Any) -> None:
    """As `call` does, for a function whose result cannot be passed back."""
    call(_discard_result, function, keywords)


def _discard_result(function: Any, keywords: dict[str, Any]) -> None:
    function(**keywords)


def serve() -> None:
    """Answer the calls that arrive on standard input."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request = pickle.load(sys.stdin.buffer)
        try:
            folder, function, arguments, keywords = pickle.loads(request)
            os.chdir(folder)
            answer = pickle.dumps((function(*arguments, **keywords), None))
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            answer = pickle.dumps((None, error))
        pickle.dump(answer, answers)
        answers.flush()


def _before_fork() -> None:
    for model in list(_unsaved):
        if not (model._copy or _is_forked):
            path = tempfile.mkdtemp(prefix="saywhy-")
            weakref.finalize(model, _remove, path, os.getpid())
            model._write(path)
            model._copy = path


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)


def _after_fork() -> None:
    global _is_forked
    _is_forked = _has_used_polars
    _idle.clear()  # They are the parent's.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
