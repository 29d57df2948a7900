"""The endpoints that ask the model. Their docstrings are the API's docs."""

from functools import partial
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query

from saywhy.explain.excerpts import Excerpt
from saywhy.explain.item_profile import ItemProfile
from saywhy.explain.profiles import ContextProfile, Match, Summary, UserProfile
from saywhy.explain.questions import QuestionAnswer
from saywhy.explain.suggestions import Suggestions
from saywhy.index.passages import Quote
from saywhy.model import Model
from saywhy.server import inputs
from saywhy.server.endpoint import OPEN
from saywhy.server.outputs import Document, Entry

VISITOR = {"context": ["family"], "care": {"value": 2}, "n": 3}
BATCH = {"queries": [{"query": "a", "context": ["family"]}, {"query": "b", "context": ["business"]}], "n": 3}


def add_reading(app: FastAPI, model: Model) -> None:
    get = partial(app.get, tags=["Profiles"], openapi_extra=OPEN)
    post = partial(app.post, tags=["Lists"], openapi_extra=OPEN)

    @get("/recommend", tags=["Lists"], response_model=Document)
    def recommend(given: Annotated[inputs.PlainQuery, Query()]) -> Any:
        """A ranked list with reasons and quotes. Repeat a parameter to give it several values."""
        return model.recommend(**given.keywords).document

    @post("/recommend", response_model=Document)
    def recommend_for_a_visitor(given: Annotated[inputs.Query, Body(examples=[VISITOR])]) -> Any:
        """The same, for a query that may carry a visitor's own reviews."""
        return model.recommend(**given.keywords).document

    @post("/recommend/batch", response_model=list[Entry])
    def recommend_batch(given: Annotated[inputs.Batch, Body(examples=[BATCH])]) -> Any:
        """Many lists at once, with reasons if asked."""
        return model.recommend_batch(**given.keywords).to_dicts()

    @get("/similar", tags=["Lists"], response_model=Document)
    def similar(given: Annotated[inputs.Similar, Query()]) -> Any:
        """The items that reviewers describe most like this one."""
        return model.similar(**given.keywords).document

    @get("/search")
    def search(given: Annotated[inputs.Search, Query()]) -> list[Match]:
        """Items by name, the closest first."""
        return model.search(given.name, given.n)

    @get("/item")
    def item(given: Annotated[inputs.ItemInContext, Query()]) -> ItemProfile:
        """An item's pros and cons, and what reviewers say of it by aspect and context, with quotes."""
        return model.item(**given.keywords)

    @get("/ask")
    def ask(given: Annotated[inputs.Question, Query()]) -> QuestionAnswer:
        """How many of an item's reviewers say yes and no to a question, with quotes of each side."""
        return model.ask(**given.keywords)

    @get("/quotes")
    def quotes(given: Annotated[inputs.Quotes, Query()]) -> list[Quote]:
        """A page of an item's quotes on a topic or an aspect."""
        return model.quotes(**given.keywords)

    @get("/excerpt")
    def excerpt(given: Annotated[inputs.OneQuote, Query()]) -> Excerpt:
        """The sentences before and after a quote, as far as they may be quoted too."""
        return model.excerpt(given.review, given.text)

    @get("/suggestions")
    def suggestions(given: Annotated[inputs.InLanguage, Query()]) -> Suggestions:
        """Example requests and common contexts, for a search page to offer."""
        return model.suggestions(given.language)

    @get("/items")
    def items(given: Annotated[inputs.Items, Query()]) -> list[ItemProfile]:
        """Several items' profiles, without quotes."""
        return [model.item(item, quotes=0) for item in given.item]

    @get("/user")
    def user(given: Annotated[inputs.OneUser, Query()]) -> UserProfile:
        """A user's reviews, and how much each aspect weighs in their ratings."""
        return model.user(given.user)

    @get("/context")
    def context(given: Annotated[inputs.OneContext, Query()]) -> ContextProfile:
        """What matters in a context."""
        return model.context(given.context)

    @get("/summary")
    def summary() -> Summary:
        """The model's size, its contexts and aspects, and the fields and values to filter on."""
        return model.summary()
