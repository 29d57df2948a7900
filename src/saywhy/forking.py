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
from typing import Any

from saywhy.errors import StorageError

_has_used_polars = _is_forked = False
_idle: list[Any] = []  # Interpreters that wait for a call
# An unsaved model is written to a temporary folder at the first fork: how to write it, and then where it is.
_copies: weakref.WeakKeyDictionary[object, Callable[[str], None] | str] = weakref.WeakKeyDictionary()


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


def copy_before_fork(model: object, write: Callable[[str], None]) -> None:
    _copies[model] = write


def drop_copy(model: object) -> None:
    _copies.pop(model, None)


def copy_of(model: object) -> str:
    if not isinstance(path := _copies[model], str):
        raise StorageError("the model could not be copied for this process; save it before forking")
    return path


def _before_fork() -> None:
    for model, write in list(_copies.items()):
        if callable(write) and not _is_forked:
            path = tempfile.mkdtemp(prefix="saywhy-")
            weakref.finalize(model, _remove, path, os.getpid())
            write(path)
            _copies[model] = path


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)


def _after_fork() -> None:
    global _is_forked
    _is_forked = _has_used_polars
    _idle.clear()  # They are the parent's.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
