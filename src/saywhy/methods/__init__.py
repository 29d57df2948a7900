"""The ways to rank, by name."""

from dataclasses import fields
from typing import Any

from saywhy.errors import SaywhyError
from saywhy.methods.base import Method
from saywhy.methods.blend import Blend
from saywhy.methods.contextual import Contextual, Freer, Prefilter, Simpler
from saywhy.methods.ease import Ease
from saywhy.methods.popular import Popular
from saywhy.methods.terms import ItemKnn, RecRank, Rules, UserKnn

METHODS: dict[str, type[Method]] = {
    "blend": Blend,
    "popular": Popular,
    "ease": Ease,
    "freer": Freer,
    "prefilter": Prefilter,
    "simpler": Simpler,
    "contextual": Contextual,
    "item-knn": ItemKnn,
    "user-knn": UserKnn,
    "rules": Rules,
    "recrank": RecRank,
}
DEFAULT_METHOD = "blend"


def parse_method(spec: str) -> Method:
    """The method that `NAME` or `NAME:key=value,...` describes."""
    from pydantic import TypeAdapter, ValidationError

    name, _, options = spec.partition(":")
    method: Any = METHODS.get(name.strip())
    if method is None:
        raise SaywhyError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    pairs = (option.partition("=") for option in options.split(",") if option.strip())
    settings = {key.strip(): value.strip() for key, _, value in pairs}
    known = [field.name for field in fields(method)]
    if unknown := settings.keys() - known:
        raise SaywhyError(f"{name} has no setting {min(unknown)!r}; it has {', '.join(known) or 'none'}")
    try:
        return TypeAdapter(method).validate_python(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SaywhyError(
            f"{spec}: {''.join(f'{key}: ' for key in problem['loc'][:1])}{problem['msg']}"
        ) from None
