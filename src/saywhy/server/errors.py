"""Turning errors into answers, and into log lines that hold nothing of the request."""

import logging
import traceback

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from saywhy.errors import SaywhyError, StorageError, UnknownError
from saywhy.server.advice import without_flags

log = logging.getLogger("uvicorn.error")
SHOWN_CHARACTERS = 1_000
SEARCHED_MISTAKES = 10_000


def problem(error: BaseException) -> JSONResponse:
    status, detail = explain_error(error, reference="/docs")
    headers = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse({"detail": detail}, status, headers)


def explain_error(error: BaseException, reference: str) -> tuple[int, str]:
    """An HTTP status and the cause, for a caller who can look up the parameters in `reference`."""
    status, detail = _explain(error, reference)
    return status, detail[:SHOWN_CHARACTERS]


def _explain(error: BaseException, reference: str) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case ValidationError():
            return 400, _first_mistake(error, reference)
        case ClientDisconnect():
            return 400, "the request was cut short"
        case StorageError():
            log.error(error)  # It names paths, which are not for callers.
            return 503, "the model's folder cannot be read or written; the server's log has the cause"
        case UnknownError():
            return 404, str(error)
        case SaywhyError():
            return 400, without_flags(str(error))
    # An unforeseen error's message may quote a review or an id, so only its type and place are logged.
    log.error(f"{type(error).__name__} in\n{''.join(traceback.format_tb(error.__traceback__))}")
    return 500, "the server failed; its log has the place"


def _first_mistake(error: ValidationError, reference: str) -> str:
    if error.error_count() > SEARCHED_MISTAKES:
        return f"{error.error_count():,} fields are unknown or mistaken; see {reference}"
    mistakes = error.errors(include_url=False, include_input=False)
    # Each form that a field may take reports apart. The one that got furthest is what was meant.
    mistake = max(mistakes, key=lambda m: (m["loc"][:1] == mistakes[0]["loc"][:1], len(m["loc"])))
    steps = [step for step in mistake["loc"] if not _names_a_type(step)]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if mistake["type"] == "extra_forbidden":
        return f"unknown field {place!r}; see {reference}"
    return f"{place or 'the body'}: {mistake['msg'].removeprefix('Value error, ')}"


def _names_a_type(step: str | int) -> bool:
    return isinstance(step, str) and (step.endswith("]") or step in ("str", "bool", "int", "float"))
