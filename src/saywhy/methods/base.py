"""What every method is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Corpus, Queries, Records


class Claim(NamedTuple):
    """What one part of a score says about one item. Ranking adds the names, words, counts and quotes."""

    kind: str
    text: str  # May hold {items}, {terms}, {topics} and {contexts}. It never holds users' text.
    items: tuple[int, ...] = ()
    terms: tuple[int, ...] = ()
    topics: tuple[int, ...] = ()


@dataclass
class Explanation:
    """One query's scores, split into parts that add up to them."""

    parts: Array  # parts × items; a few dozen parts at most
    # Called with a part and an item, for the few reasons that are shown. None means nothing worth saying.
    describe: Callable[[int, int], Claim | None]
    # The first rows are the domain's aspects, in order. Ranking words those itself.
    starts_with_aspects: bool = False
    names: tuple[str, ...] = ()  # Of the other rows, for `--explain`
    items: Array | None = None  # Those of the columns, in order, if they are a shortlist and not all
    # The kind of claim that each named row makes, if that never varies. It spares calls of `describe`.
    kinds: tuple[str, ...] = ()

    def total(self) -> Array:
        """The scores."""
        return self.parts.sum(axis=0)

    def take(self, columns: Array) -> Array:
        """Some columns of the parts."""
        return self.parts.take(columns, 1)


class Spread(NamedTuple):
    """How one query's scores lie over the whole catalogue."""

    deviation: float  # The standard deviation, or 1 if all are equal
    lead: float  # How far the best is above the mean

    @classmethod
    def of(cls, scores: Array, stands_for: Array | None = None) -> Self:
        """Each score of a sample `stands_for` a number of items."""
        count = len(scores) if stands_for is None else stands_for.sum()
        centred = scores - (scores.sum() if stands_for is None else scores.dot(stands_for)) / count
        squares = centred.dot(centred if stands_for is None else centred * stands_for)
        return cls(float(squares / count) ** 0.5 or 1, float(centred.max()))


class Scorer(Stored, ABC):
    """A fitted method. It knows nothing of ids, filters, seen items or files."""

    @property
    def quality(self) -> dict[str, float] | None:
        """What the fit measured on reviews that it held out, if it did."""
        return None

    def condense(self, records: Records) -> Records:
        """Reviews with no more than it needs of them in a history, which is what a model keeps.

        It may drop terms, add vectors and round opinions. Reasons and users' profiles read all the rest.
        Condensed records come back unchanged.
        """
        return records

    @abstractmethod
    def score(self, queries: Queries) -> Array:
        """Finite scores, queries × items, in a new array."""

    @abstractmethod
    def explain(self, query: Queries) -> Explanation:
        """The scores of a batch of one, in parts."""

    @property
    def shortlists(self) -> bool:
        """Whether `retrieve` scores fewer items than `explain`."""
        return False

    def retrieve(self, query: Queries, allowed: Array, lifts: Array | None = None) -> Explanation:
        """As `explain`, but it may keep to a shortlist of the best items where a Boolean array is true.

        `lifts` are what will be added to each item's score.
        """
        return self.explain(query)

    def spread(self, query: Queries) -> Spread:
        """That of the query's scores. A scorer that `shortlists` may estimate it."""
        return Spread.of(self.score(query)[0])


class Method(Stored, ABC):
    """A way to rank: a frozen dataclass of settings, which `NAME:key=value` fills in."""

    __pydantic_config__: ClassVar[Any] = {"allow_inf_nan": False}
    reads_mentions: ClassVar[bool] = False  # Otherwise a fit does not look for them.

    @abstractmethod
    def fit(self, corpus: Corpus) -> Scorer: ...
