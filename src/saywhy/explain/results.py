"""What a query gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from saywhy.index.passages import Quote


@dataclass(slots=True)
class Reason:
    """A part of a score. One about an aspect also counts the opinions of each sign."""

    kind: str
    text: str
    weight: float
    quotes: list[Quote]
    aspect: str | None = None
    positive: int | None = None
    negative: int | None = None


# A reason, and the quotes that it could use, best first.
Draft = tuple[Reason, Iterable[Quote]]


@dataclass(slots=True)
class Pick:
    """A recommended item. Its reasons' weights add up to its score."""

    item: str
    name: str
    score: float
    reasons: list[Reason]


class Picks(list[Pick]):
    """A ranked list, with notices on how the query was understood."""

    def __init__(self, picks: Iterable[Pick], method: str, notices: list[str]) -> None:
        super().__init__(picks)
        self.method = method
        self.notices = notices

    @property
    def document(self) -> dict[str, Any]:
        """What `--json` prints and HTTP returns, before it is encoded."""
        return {"method": self.method, "notices": self.notices, "items": list(self)}
