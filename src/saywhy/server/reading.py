"""The endpoints that ask the model. Their docstrings are the API's docs."""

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

VISITOR = {"context": ["family"], "care": {"value": 2}, "n": 3}
BATCH = {"queries": [{"query": "a", "context": ["family"]}, {"query": "b", "context": ["business"]}], "n": 3}


def add_reading(app: FastAPI, model: Model) -> None:
    @app.get("/recommend", tags=["Lists"], response_model=Document)
    def recommend(ask: Annotated[asks.PlainQuery, Query()]) -> Any:
        """A ranked list with reasons and quotes. Repeat a parameter to give it several values."""
        return model.recommend(**ask.said).document

    @app.post("/recommend", tags=["Lists"], response_model=Document)
    def recommend_for_a_visitor(ask: Annotated[asks.Query, Body(examples=[VISITOR])]) -> Any:
        """The same, for a query that may carry a visitor's own reviews."""
        return model.recommend(**ask.said).document

    @app.post("/recommend/batch", tags=["Lists"], response_model=list[Entry])
    def recommend_batch(ask: Annotated[asks.Batch, Body(examples=[BATCH])]) -> Any:
        """Many lists at once, with reasons if asked."""
        return model.recommend_batch(**ask.said).to_dicts()

    @app.get("/similar", tags=["Lists"], response_model=Document)
    def similar(ask: Annotated[asks.Similar, Query()]) -> Any:
        """The items that reviewers describe most like this one."""
        return model.similar(**ask.said).document

    @app.get("/search", tags=["Profiles"])
    def search(ask: Annotated[asks.Search, Query()]) -> list[Match]:
        """Items by name, the closest first."""
        return model.search(ask.name, ask.n)

    @app.get("/item", tags=["Profiles"])
    def item(ask: Annotated[asks.ItemInContext, Query()]) -> ItemProfile:
        """An item's pros and cons, and what reviewers say of it by aspect and context, with quotes."""
        return model.item(ask.item, context=ask.context, language=ask.language)

    @app.get("/ask", tags=["Profiles"])
    def ask(ask: Annotated[asks.Question, Query()]) -> Testimony:
        """How many of an item's reviewers say yes and no to a question, with quotes of each side."""
        return model.ask(ask.item, ask.question, ask.quotes, language=ask.language)

    @app.get("/quotes", tags=["Profiles"])
    def quotes(ask: Annotated[asks.Quotes, Query()]) -> list[Quote]:
        """A page of an item's quotes on a topic or an aspect."""
        return model.quotes(**ask.said)

    @app.get("/excerpt", tags=["Profiles"])
    def excerpt(ask: Annotated[asks.OneQuote, Query()]) -> Excerpt:
        """The sentences before and after a quote, as far as they may be quoted too."""
        return model.excerpt(ask.review, ask.text)

    @app.get("/suggestions", tags=["Profiles"])
    def suggestions(ask: Annotated[asks.InLanguage, Query()]) -> Suggestions:
        """Example requests and common contexts, for a search page to offer."""
        return model.suggestions(ask.language)

    @app.get("/items", tags=["Profiles"])
    def items(ask: Annotated[asks.Items, Query()]) -> list[ItemProfile]:
        """Several items' profiles, without quotes."""
        return [model.item(item, quotes=0) for item in ask.item]

    @app.get("/user", tags=["Profiles"])
    def user(ask: Annotated[asks.OneUser, Query()]) -> UserProfile:
        """A user's reviews, and how much each aspect weighs in their ratings."""
        return model.user(ask.user)

    @app.get("/context", tags=["Profiles"])
    def context(ask: Annotated[asks.OneContext, Query()]) -> ContextProfile:
        """What matters in a context."""
        return model.context(ask.context)

    @app.get("/summary", tags=["Profiles"])
    def summary() -> Summary:
        """The model's size, its contexts and aspects, and the fields and values to filter on."""
        return model.summary()
