"""The ways to rank, by name."""

import json
from contextlib import suppress
from dataclasses import fields, is_dataclass
from importlib import import_module
from inspect import isabstract
from typing import Any

from saywhy.arrays import Stored
from saywhy.errors import SaywhyError
from saywhy.methods.base import Method
from saywhy.methods.blend import Blend

__all__ = ["DEFAULT_METHOD", "Blend", "Method", "method_spec", "parse_method"]

DEFAULT_METHOD = "blend"


def __getattr__(name: str) -> Any:
    """`METHODS` and its classes. They are imported on first use, since a query needs only its own method."""
    if not name[0].isupper():
        raise AttributeError(name)
    return getattr(import_module("saywhy.methods.named"), name)


def parse_method(spec: str) -> Method:
    """The method that `NAME`, `NAME:key=value,...` or `NAME:{JSON}` describes.

    The name is a key of METHODS, or that of a Method subclass which this program has defined.
    """
    from pydantic import TypeAdapter, ValidationError

    from saywhy.methods.named import METHODS

    name, _, options = spec.partition(":")
    method: Any = METHODS.get(name.strip()) or Stored.classes.get(name.strip())
    if method is None or not issubclass(method, Method) or isabstract(method):
        raise SaywhyError(
            f"unknown method {name!r}; choose from {', '.join(METHODS)}, or first import your own class"
        )
    try:
        if options.startswith("{"):
            return TypeAdapter(method).validate_json(options)
        pairs = (option.partition("=") for option in options.split(",") if option.strip())
        settings = {key.strip(): value.strip() for key, _, value in pairs}
        known = [field.name for field in fields(method)]
        if unknown := settings.keys() - known:
            raise SaywhyError(f"{name} has no setting {min(unknown)!r}; it has {', '.join(known) or 'none'}")
        return TypeAdapter(method).validate_python(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SaywhyError(
            f"{spec}: {''.join(f'{key}: ' for key in problem['loc'][:1])}{problem['msg']}"
        ) from None


def method_spec(method: str | Method) -> str:
    """The text from which `parse_method` gives this method. It is checked, and is what a model stores."""
    from pydantic import PydanticUserError, TypeAdapter

    from saywhy.methods.named import METHODS

    if isinstance(method, str):
        parse_method(method)
        return method
    if not (isinstance(method, Method) and is_dataclass(method)):
        raise SaywhyError(f"a method is a name, or an instance of a Method dataclass, not {method!r}")
    name = next((name for name, kind in METHODS.items() if kind is type(method)), type(method).__name__)
    try:
        settings = TypeAdapter(type(method)).dump_python(method, mode="json", exclude_defaults=True)
    except (PydanticUserError, ValueError):
        raise SaywhyError(f"the settings of {name} must be numbers, text, or tuples of those") from None
    plain = f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}".rstrip(":")
    with suppress(SaywhyError):
        if parse_method(plain) == method:
            return plain
    return method_spec(f"{name}:{json.dumps(settings)}")
