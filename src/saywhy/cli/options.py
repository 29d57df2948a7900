"""How commands are declared, and the options that several share. Each is named as the library's keyword."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from click import Argument, BadParameter, Command, Context, Option, Parameter

from saywhy.errors import SaywhyError


def command(*parameters: Parameter) -> Callable[[Callable[..., None]], Command]:
    """Make a function a command. It gets only the options that were given: the library holds the defaults."""

    def declare(function: Callable[..., None]) -> Command:
        def run(**values: Any) -> None:
            function(**{name: value for name, value in values.items() if value not in (None, ())})

        return Command(function.__name__, callback=run, params=[*parameters], help=function.__doc__)

    return declare


def several(names: str, metavar: str, help: str, **settings: Any) -> Option:
    """An option that may be repeated. `names` is its flag, and then its keyword if that differs."""
    return Option(names.split(), metavar=metavar, help=help, multiple=True, **settings)


def one(names: str, metavar: str, help: str, **settings: Any) -> Option:
    """An option that refuses a second value, where Click would drop the first."""
    return several(names, metavar, help, callback=_only, **settings)


def flag(names: str, help: str, value: bool = True) -> Option:
    return Option(names.split(), is_flag=True, flag_value=value, default=None, help=help)


def _only(context: Context, option: Parameter, values: Sequence[Any]) -> Any:
    if len(values) > 1:
        raise BadParameter("it takes one value, and was given several")
    return values[0] if values else None


def _roles(context: Context, option: Parameter, columns: Sequence[str]) -> dict[str, str] | None:
    if odd := [column for column in columns if "=" not in column]:
        raise SaywhyError(f"write --column as ROLE=NAME, not {odd[0]!r}")
    return dict(column.split("=", 1) for column in columns) or None


MODEL = Argument(["model"], help="A model folder.")
REVIEWS = Argument(
    ["reviews"], nargs=-1, required=True, help="Files, folders, a database URL, or - for stdin."
)
ITEMS = one("--items", "FILE", "Items' names, and fields to filter on.")
EVENTS = one("--events", "FILE", "Clicks or purchases: user, item, kind, time.")
LANGUAGE = one("--language", "CODE", "Of the reasons: en, fr, de, es or nl.")
JSON = flag("--json", "Print JSON.")
READING_TEXTS = [
    several("--column columns", "ROLE=NAME", "Say which column is which.", callback=_roles),
    one("--query", "SQL", "The query, with a database URL."),
]
READING = [
    *READING_TEXTS,
    one("--scale", "LOW-HIGH", "The rating scale, such as 1-10."),
    one("--dates", "ORDER", "day-first or month-first, for dates like 01/02/2024."),
]
MINING = [
    one("--domain", "NAME", "auto, hotel, restaurant, book, product, general, or a TOML file."),
    one("--miner", "NAME", "learned or paper."),
    one("--lexicon", "FILE", "Opinion words, in MPQA's or Hu & Liu's format.", type=Path),
]


def among(given: dict[str, Any], options: list[Option]) -> dict[str, Any]:
    return {option.name: given[option.name] for option in options if option.name in given}


def check_destination(path: Path, *inputs: str | None) -> None:
    """Refuse an output path that cannot be written or is an input, before the long work."""
    if path.is_dir() or not path.parent.is_dir():
        raise SaywhyError(f"cannot write {path}: name a file in a folder that exists")
    sources = [Path(source).resolve() for source in inputs if source]
    if path.is_file() and any(map(path.resolve().is_relative_to, sources)):
        raise SaywhyError(f"{path} is an input, and would be overwritten")


def check_table(out: str | None, *inputs: str | None) -> None:
    from saywhy.data import check_format

    if out and out != "-":
        check_format(out)
        check_destination(Path(out), *inputs)
