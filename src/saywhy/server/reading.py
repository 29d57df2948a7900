"""The endpoints that ask the model. Their docstrings are the API's docs."""

from functools import partial
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query

from saywhy.explain.excerpts import Excerpt
from saywhy.explain.item_profile import ItemProfile
from saywhy.explain.profiles import ContextProfile, Match, Summary, UserProfile
from saywhy.explain.questions import Testimony
from saywhy.explain.suggestions import Suggestions
from saywhy.index.passages import Quote
from saywhy.model import Model
from saywhy.server import asks
from saywhy.server.answers import Document, Entry
from saywhy.server.endpoint import OPEN

VISITOR = {"context": ["family"], "care": {"value": 2}, "n": 3}
BATCH = {"queries": [{"query": "a", "context": ["family"]}, {"query": "b", "context": ["business"]}], "n": 3}


def add_reading(app: FastAPI, model: Model) -> None:
    get = partial(app.get, tags=["Profiles"], openapi_extra=OPEN)
    post = partial(app.post, tags=["Lists"], openapi_extra=OPEN)

    @get("/recommend", tags=["Lists"], response_model=Document)
    def recommend(ask: Annotated[asks.PlainQuery, Query()]) -> Any:
        """A ranked list with reasons and quotes. Repeat a parameter to give it several values."""
        return model.recommend(**ask.said).document

    @post("/recommend", response_model=Document)
    def recommend_for_a_visitor(ask: Annotated[asks.Query, Body(examples=[VISITOR])]) -> Any:
        """The same, for a query that may carry a visitor's own reviews."""
        return model.recommend(**ask.said).document

    @post("/recommend/batch", response_model=list[Entry])
    def recommend_batch(ask: Annotated[asks.Batch, Body(examples=[BATCH])]) -> Any:
        """Many lists at once, with reasons if asked."""
        return model.recommend_batch(**ask.said).to_dicts()

    @get("/similar", tags=["Lists"], response_model=Document)
    def similar(ask: Annotated[asks.Similar, Query()]) -> Any:
        """The items that reviewers describe most like this one."""
        return model.similar(**ask.said).document

    @get("/search")
    def search(ask: Annotated[asks.Search, Query()]) -> list[Match]:
        """Items by name, the closest first."""
        return model.search(ask.name, ask.n)

    @get("/item")
    def item(ask: Annotated[asks.ItemInContext, Query()]) -> ItemProfile:
        """An item's pros and cons, and what reviewers say of it by aspect and context, with quotes."""
        return model.item(**ask.said)

    @get("/ask")
    def ask(ask: Annotated[asks.Question, Query()]) -> Testimony:
        """How many of an item's reviewers say yes and no to a question, with quotes of each side."""
        return model.ask(**ask.said)

    @get("/quotes")
    def quotes(ask: Annotated[asks.Quotes, Query()]) -> list[Quote]:
        """A page of an item's quotes on a topic or an aspect."""
        return model.quotes(**ask.said)

    @get("/excerpt")
    def excerpt(ask: Annotated[asks.OneQuote, Query()]) -> Excerpt:
        """The sentences before and after a quote, as far as they may be quoted too."""
        return model.excerpt(ask.review, ask.text)

    @get("/suggestions")
    def suggestions(ask: Annotated[asks.InLanguage, Query()]) -> Suggestions:
        """Example requests and common contexts, for a search page to offer."""
        return model.suggestions(ask.language)

    @get("/items")
    def items(ask: Annotated[asks.Items, Query()]) -> list[ItemProfile]:
        """Several items' profiles, without quotes."""
        return [model.item(item, quotes=0) for item in ask.item]

    @get("/user")
    def user(ask: Annotated[asks.OneUser, Query()]) -> UserProfile:
        """A user's reviews, and how much each aspect weighs in their ratings."""
        return model.user(ask.user)

    @get("/context")
    def context(ask: Annotated[asks.OneContext, Query()]) -> ContextProfile:
        """What matters in a context."""
        return model.context(ask.context)

    @get("/summary")
    def summary() -> Summary:
        """The model's size, its contexts and aspects, and the fields and values to filter on."""
        return model.summary()
