"""Results as HTML, for a notebook to show."""

from functools import cache
from importlib.resources import files
from typing import Any


class Displayed:
    """Shown by the macro in notebook.html that has its class's name."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        macros = _macros()
        return str(macros.frame(getattr(macros, type(self).__name__)(self)))


@cache
def _macros() -> Any:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(files(__package__).joinpath("notebook.html").read_text("utf-8")).module
