"""The endpoints' input models. They check only types and sizes; the library checks the values.

Tables are always lists of objects, since the library would take a text for a path or a database's URL.
"""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel, model_validator

from saywhy import limits
from saywhy.explain.item_quotes import Order, Side

# A query within these bounds is answered on the event loop.
QUICK_LENGTH = 50
QUICK_BOOSTS = 10
EMPTY: Any = ()  # A default of [] would be deep-copied for each request.


def _digits(value: Any) -> Any:
    """An integer as its digits, so that it can be an id. A float cannot: it may have lost digits."""
    return str(value) if type(value) is int else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


Id = Annotated[
    str, Field(max_length=limits.ID_CHARACTERS), BeforeValidator(_digits, json_schema_input_type=str | int)
]
Ids = Annotated[list[Id], Field(fail_fast=True), BeforeValidator(_listed)]
Texts = Annotated[list[str], Field(max_length=limits.CONDITIONS), BeforeValidator(_listed)]
Cell = str | bool | int | float | None
Length = Annotated[int, Field(ge=1, le=limits.LIST_LENGTH, description="How many items.")]
Item = Annotated[Id, Field(description="An item's id.")]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @property
    def names_user(self) -> bool:
        return getattr(self, "user", None) is not None

    @property
    def quick(self) -> bool:
        """Whether the answer takes about as long as a plain query."""
        return False

    @property
    def keywords(self) -> dict[str, Any]:
        """The fields that were given, as the library's keywords."""
        return self.model_dump(exclude_unset=True)


class Review(Input, extra="allow"):
    """A review. Any other field is read as a file's column would be."""

    __pydantic_extra__: dict[str, Cell]

    item: Annotated[Item, Field(min_length=1)]
    text: str | None = None
    user: Id | None = None
    rating: float | str | None = None
    """On the scale of the reviews that the model was fitted on."""
    title: str | None = None
    time: str | int | float | None = None
    """Such as 2026-05-31 or 2026-05-31T18:00:00Z."""
    context: str | None = None
    review: Id | None = None
    """The review's own id; by default a hash of its user, item and content. A held id is edited."""
    status: str | None = None
    """Such as spam or rejected, which takes the review down, or published, which restores it."""


class Event(Input):
    user: Annotated[Id, Field(min_length=1)]
    item: Annotated[Item, Field(min_length=1)]
    kind: Id | None = None
    """Such as click or purchase."""
    time: str | int | float | None = None
    """By default, now."""


class Listing(Input, extra="allow"):
    """An item's fields. Any other is one to filter on, and one that is left out keeps its value."""

    __pydantic_extra__: dict[str, Cell | list[str]]

    item: Annotated[Item, Field(min_length=1)]
    name: str | None = None
    available: bool | None = None
    """An item that is not available is never recommended."""


class Controls(Input):
    """The controls that every list takes."""

    where: Texts = EMPTY
    """Conditions on the items' fields, rating or reviews, such as city=Berlin or price<=150."""
    offset: int = Field(0, ge=0, le=limits.OFFSET)
    """Entries to skip, for a later page."""
    near: Id | None = None
    """The place to measure distances from: LAT,LON or an item's id."""
    within: float | None = Field(None, ge=0)
    """The greatest distance from near, in kilometres."""
    at_most: Texts = EMPTY
    """The most entries for each value of a field, such as brand=2."""
    boost: Texts = EMPTY
    """Items to promote, as CONDITION:STRENGTH, such as brand=Acme:1."""


class ListOptions(Controls):
    """A request for one list with reasons, whose cost follows its length."""

    n: Length = 10
    language: str | None = Field(None, max_length=2)
    """Of the reasons, and of the quotes where there is a choice: en, fr, de, es or nl."""

    @property
    def quick(self) -> bool:
        return self.offset + self.n <= QUICK_LENGTH and len(self.boost) <= QUICK_BOOSTS


class QueryFields(Controls):
    """What single and batch queries share."""

    user: Id | None = None
    """Whose reviews to go by. An unknown user gets a list that is not personal."""
    context: Texts = EMPTY
    """Such as family or business."""
    text: str | None = Field(None, max_length=limits.REQUEST_CHARACTERS)
    """A request in words."""
    ignore: Texts = EMPTY
    """Parts of the request to leave out, as its reading spells them."""
    care: Texts = EMPTY
    """Aspects or topics that matter, each with a strength if not 1: cleanliness, or room=2."""
    liked: Ids = EMPTY
    """Items that the visitor liked."""
    disliked: Ids = EMPTY
    """Items that the visitor disliked."""
    exclude: Ids = EMPTY
    """Items to leave out."""
    diversity: float = Field(0, ge=0, le=1)
    """Trades relevance for variety."""
    include_seen: bool = False
    """Whether items in the history may be recommended."""


class PlainQuery(ListOptions, QueryFields):
    explain: bool = False
    """Whether each pick lists every part of its score."""


class Mappings(Input):
    """The fields of a query that JSON can also give as objects."""

    where: dict[str, Cell | list[Cell]] | Texts = EMPTY
    """Conditions, as ["price<=150"] or {"city": ["Bonn", "Kiel"], "price<=": 150}."""
    care: dict[str, float] | Texts = EMPTY
    """Aspects or topics that matter, as ["cleanliness"] or {"room": 2}."""
    near: tuple[float, float] | Id | None = None
    """The place to measure distances from: [LAT, LON], "LAT,LON" or an item's id."""
    at_most: dict[str, int] | Texts = EMPTY
    """The most entries for each value of a field, as ["brand=2"] or {"brand": 2}."""
    boost: dict[str, float] | Texts = EMPTY
    """Items to promote, as ["brand=Acme:1"] or {"brand=Acme": 1}."""


class Query(Mappings, PlainQuery):  # type: ignore[misc]
    reviews: list[Review] | None = Field(None, max_length=limits.HISTORY_REVIEWS)
    """The visitor's own reviews, which are read for this query and not kept."""

    @property
    def quick(self) -> bool:
        return super().quick and not self.reviews


class BatchQuery(Mappings, QueryFields):  # type: ignore[misc]
    query: Id | None = None
    """What to call its list; by default its place, from 0."""


class Batch(Input):
    queries: list[BatchQuery] = Field(max_length=limits.HTTP_BATCH)
    n: Length = 10
    reasons: bool = False
    """Whether each entry also has a summary and its reasons."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.reasons and len(self.queries) * self.n > limits.HTTP_BATCH_REASONS:
            raise ValueError(
                f"with reasons, queries times n is over the limit of {limits.HTTP_BATCH_REASONS:,}"
            )
        return self

    @property
    def names_user(self) -> bool:
        return any(query.names_user for query in self.queries)


class Similar(ListOptions):
    item: Item


class Search(Input):
    name: str = Field("", max_length=limits.REQUEST_CHARACTERS)
    """A name, or part of one. Slips and extra words are forgiven."""
    n: Length = 10


class OneItem(Input):
    item: Item


class InLanguage(Input):
    language: str | None = Field(None, max_length=2)
    """Of the answer, and of the quotes where there is a choice: en, fr, de, es or nl."""


class Question(InLanguage, OneItem):
    question: str = Field(max_length=limits.REQUEST_CHARACTERS)
    """Such as "is it quiet at night?"."""
    quotes: int = Field(3, ge=0, le=limits.LIST_LENGTH)
    """The most of each side."""


class ItemInContext(InLanguage, OneItem):
    context: str | None = Field(None, max_length=limits.REQUEST_CHARACTERS)
    """Narrows the pros and cons to its reviewers."""


class Quotes(InLanguage, OneItem):
    """A request for an item's quotes, on either a topic or an aspect."""

    topic: str | None = Field(None, max_length=limits.REQUEST_CHARACTERS)
    """As in the item's pros and cons."""
    aspect: str | None = Field(None, max_length=limits.REQUEST_CHARACTERS)
    side: Side = "for"
    """Praise is for, and complaints are against."""
    context: str | None = Field(None, max_length=limits.REQUEST_CHARACTERS)
    """Narrows the quotes to its reviewers."""
    order: Order = "surest"
    """The surest or the latest first."""
    n: int = Field(10, ge=1, le=limits.LIST_LENGTH)
    """How many quotes."""
    offset: int = Field(0, ge=0, le=limits.OFFSET)
    """Quotes to skip, for a later page."""


class OneQuote(Input):
    review: Id
    """A quote's review."""
    text: str = Field(max_length=limits.REQUEST_CHARACTERS)
    """Its text, whole."""


class Items(Input):
    item: Ids = Field(max_length=limits.HTTP_ITEMS)
    """Items' ids."""


class OneUser(Input):
    user: Id


class OneContext(Input):
    context: str


class Erasure(Input):
    """The users, items and reviews to erase: any number of each."""

    user: Ids = EMPTY
    item: Ids = EMPTY
    review: Ids = EMPTY


class Withholding(Input):
    review: Id
    """The id that a quote carries."""
    text: str | None = Field(None, max_length=limits.REVIEW_CHARACTERS)
    """The quote; by default the whole review."""


class Reviews(RootModel[list[Review]]):
    root: list[Review] = Field(fail_fast=True)


class Events(RootModel[list[Event]]):
    root: list[Event] = Field(fail_fast=True)


class Listings(RootModel[list[Listing]]):
    root: list[Listing] = Field(fail_fast=True)
