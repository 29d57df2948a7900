"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
from typer.core import TyperCommand

from saywhy.errors import SaywhyError

Sources = Annotated[
    list[str], Argument(metavar="REVIEWS...", help="Files, folders, a database URL, or - for stdin.")
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model folder.")]
Items = Annotated[str | None, Option(metavar="FILE", help="Items' names, and fields to filter on.")]
Events = Annotated[str | None, Option(metavar="FILE", help="Clicks or purchases: user, item, kind, time.")]
Domain = Annotated[
    str | None, Option(help="auto, hotel, restaurant, book, product, general, or a TOML file.")
]
Miner = Annotated[str | None, Option(help="learned or paper.")]
Lexicon = Annotated[Path | None, Option(help="Opinion words, in MPQA's or Hu & Liu's format.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="ROLE=NAME", help="Say which column is which.")
]
Scale = Annotated[str | None, Option(metavar="LOW-HIGH", help="The rating scale, such as 1-10.")]
Dates = Annotated[str | None, Option(help="day-first or month-first, for dates like 01/02/2024.")]
Sql = Annotated[str | None, Option("--query", metavar="SQL", help="The query, with a database URL.")]
Where = Annotated[list[str] | None, Option(metavar="CONDITION", help="Such as city=Berlin or price<=150.")]
Offset = Annotated[int | None, Option(help="Entries to skip, for a later page.")]
Near = Annotated[str | None, Option(metavar="LAT,LON|ITEM", help="The place to measure distances from.")]
Within = Annotated[float | None, Option(metavar="KM", help="The greatest distance from --near.")]
AtMost = Annotated[list[str] | None, Option(metavar="FIELD=N", help="Entries for each value, as in brand=2.")]
Boost = Annotated[
    list[str] | None, Option(metavar="CONDITION:STRENGTH", help="Promote items, as in brand=Acme:1.")
]
Length = Annotated[int, Option("-n", help="How many items.")]
Language = Annotated[str | None, Option(metavar="CODE", help="Of the reasons: en, fr, de, es or nl.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


class Command(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, order = self.make_parser(ctx).parse_args([*args])
        for option in order:
            if order.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise BadParameter(
                    "it takes one value, and was given several", ctx, param_hint=option.opts[0]
                )
        return super().parse_args(ctx, args)


def given(columns: list[str] | None = None, **options: Any) -> dict[str, Any]:
    """The options that were given, as the library's keywords. The library holds the defaults."""
    if columns:
        if odd := [column for column in columns if "=" not in column]:
            raise SaywhyError(f"write --column as ROLE=NAME, not {odd[0]!r}")
        options["columns"] = dict(column.split("=", 1) for column in columns)
    return {name: value for name, value in options.items() if value is not None}


def check_destination(path: Path, *inputs: str | None) -> None:
    """Refuse now what would fail, or do harm, after the long work."""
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
