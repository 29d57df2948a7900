"""The tools. Their docstrings are what an assistant reads to choose among them."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from saywhy import limits
from saywhy.model import Model
from saywhy.server import asks
from saywhy.server.mcp.results import Answer, Catalogue, Matches, ProsAndCons, Recommendations

Length = Annotated[int, Field(ge=1, le=limits.MCP_LIST_LENGTH, description="How many items.")]


class PersonalQuery(asks.PlainQuery):
    n: Length = 5
    explain: SkipJsonSchema[bool] = False  # Results have no scores.

    @property
    def said(self) -> dict[str, Any]:
        return super().said | {"n": self.n}


class AnonymousQuery(PersonalQuery):
    user: SkipJsonSchema[Any] = None

    @field_validator("user")
    @classmethod
    def _refuse(cls, user: Any) -> None:
        if user is not None:
            raise ValueError("this server was started without --allow-users; give the items liked instead")


class Search(asks.Search):
    n: Length = 10


class Question(asks.Question):
    quotes: int = Field(2, ge=0, le=limits.MCP_LIST_LENGTH, description="The most of each side.")


def tools_of(model: Model, allow_users: bool) -> list[Callable[[Any], Any]]:
    query = PersonalQuery if allow_users else AnonymousQuery

    def recommend(ask: query) -> Recommendations:  # type: ignore[valid-type]
        """Rank items for a request, each with its reasons, its drawbacks and quotes from reviews.

        Pass the person's own words as `text`. `summary` lists the fields that `where` takes.
        """
        return Recommendations.of(model.recommend(**ask.said))  # type: ignore[attr-defined]

    def search(ask: Search) -> Matches:
        """Find items by name, the closest first, to get the ids that the other tools take."""
        return Matches(model.search(ask.name, ask.n))

    def item(ask: asks.ItemInContext) -> ProsAndCons:
        """One item's pros and cons, with counts and quotes from its reviews, and all of its fields."""
        return ProsAndCons.of(model.item(ask.item, context=ask.context))

    def ask(ask: Question) -> Answer:
        """Ask one item's reviews a question: how many reviewers say yes and no, with quotes of each side."""
        return Answer.of(model.ask(ask.item, ask.question, ask.quotes, language=ask.language))

    def summary(ask: asks.Ask) -> Catalogue:
        """The kind of items, and the contexts, aspects and filter fields that `recommend` takes."""
        return Catalogue.of(model.summary())

    return [recommend, search, item, ask, summary]
