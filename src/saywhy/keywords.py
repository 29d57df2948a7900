"""Groups of keywords that several functions share, each declared once as a `TypedDict`."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import ParamSpec, TypeVar, get_args

P = ParamSpec("P")
R = TypeVar("R")


def unpacked(function: Callable[P, R]) -> Callable[P, R]:
    """Spell out a function's `**keywords: Unpack[Group]` in its signature, where `help` and notebooks look.

    A keyword that is not in the group raises `TypeError`, and one that is None is not passed on.
    """
    *own, packed = signature(function).parameters.values()
    group = get_args(packed.annotation)[0].__annotations__
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=group[name]) for name in group]
    whole = signature(function).replace(parameters=[*own, *added])

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        given = whole.bind(*arguments, **keywords).arguments
        return function(**{k: v for k, v in given.items() if v is not None or k not in group})  # type: ignore[call-arg]

    call.__signature__ = whole  # type: ignore[attr-defined]
    return call
