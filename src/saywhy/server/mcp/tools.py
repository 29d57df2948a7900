"""The tools. Their docstrings are what an assistant reads to choose among them."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from saywhy import limits
from saywhy.model import Model
from saywhy.server import inputs
from saywhy.server.mcp.results import Answer, Catalogue, Matches, ProsAndCons, Recommendations

Length = Annotated[int, Field(ge=1, le=limits.MCP_LIST_LENGTH, description="How many items.")]


class PersonalQuery(inputs.PlainQuery):
    n: Length = 5
    explain: SkipJsonSchema[bool] = False  # Results have no scores.

    @property
    def keywords(self) -> dict[str, Any]:
        return super().keywords | {"n": self.n}


class AnonymousQuery(PersonalQuery):
    user: SkipJsonSchema[Any] = None

    @field_validator("user")
    @classmethod
    def _refuse(cls, user: Any) -> None:
        if user is not None:
            raise ValueError("this server was started without --allow-users; give the items liked instead")


class Search(inputs.Search):
    n: Length = 10


class Question(inputs.Question):
    quotes: int = Field(2, ge=0, le=limits.MCP_LIST_LENGTH, description="The most of each side.")


def tools_of(model: Model, allow_users: bool) -> list[Callable[[Any], Any]]:
    query = PersonalQuery if allow_users else AnonymousQuery

    def recommend(given: query) -> Recommendations:  # type: ignore[valid-type]
        """Rank items for a request, each with its reasons, its drawbacks and quotes from reviews.

        Pass the person's own words as `text`. `summary` lists the fields that `where` takes.
        """
        return Recommendations.of(model.recommend(**given.keywords))  # type: ignore[attr-defined]

    def search(given: Search) -> Matches:
        """Find items by name, the closest first, to get the ids that the other tools take."""
        return Matches(model.search(given.name, given.n))

    def item(given: inputs.ItemInContext) -> ProsAndCons:
        """One item's pros and cons, with counts and quotes from its reviews, and all of its fields."""
        return ProsAndCons.of(model.item(**given.keywords))

    def ask(given: Question) -> Answer:
        """Ask one item's reviews a question: how many reviewers say yes and no, with quotes of each side."""
        return Answer.of(model.ask(given.item, given.question, given.quotes, language=given.language))

    def summary(given: inputs.Input) -> Catalogue:
        """The kind of items, and the contexts, aspects and filter fields that `recommend` takes."""
        return Catalogue.of(model.summary())

    return [recommend, search, item, ask, summary]
