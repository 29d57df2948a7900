"""The one object that users hold, and the two ways to get it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict, Unpack

import polars as pl

from saywhy.cluster import workers
from saywhy.data import as_id, read_catalog, read_items, read_reviews, read_texts
from saywhy.errors import SaywhyError
from saywhy.explain import picks, profiles, questions
from saywhy.explain.batch import explained_lists
from saywhy.explain.excerpts import Excerpt, excerpt
from saywhy.explain.item_profile import ItemProfile, item_profile
from saywhy.explain.item_quotes import Order, QuoteQuery, Side, item_quotes
from saywhy.explain.results import Picks
from saywhy.explain.suggestions import Suggestions, suggestions
from saywhy.index.passages import Quote
from saywhy.methods import DEFAULT_METHOD, Method, method_spec
from saywhy.mining import DEFAULT_MINER, Mining
from saywhy.progress import log
from saywhy.ranking.batch import Batch
from saywhy.ranking.query import Id, Numbered, Place, Query, Where
from saywhy.ranking.state import ModelState
from saywhy.store import changes, derived
from saywhy.store.folder import Folder
from saywhy.store.live import Live, state_of
from saywhy.store.source import Recipe, Source

Path = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    """How to read reviews, where their source leaves it open."""

    columns: Mapping[str, str] | None  # A column's name for each role, such as {"user": "guest"}
    scale: str | tuple[float, float] | None  # The worst and best rating, such as "1-10"
    dates: str | None  # "day-first" or "month-first"
    query: str | None  # SQL, for a database URL


class Model:
    """A fitted recommender. Threads may share it. Once saved or loaded, it follows its folder."""

    def __init__(self, origin: Folder | tuple[Source, ModelState]) -> None:
        self._origin = Live(origin) if isinstance(origin, Folder) else origin

    def recommend(
        self,
        user: Id | None = None,
        *,
        context: str | Iterable[str] | None = None,
        text: str | None = None,
        where: Where = None,
        n: int = 10,
        care: Numbered = None,
        diversity: float = 0.0,
        liked: Id | Iterable[Id] | None = None,
        disliked: Id | Iterable[Id] | None = None,
        reviews: Any = None,
        exclude: Id | Iterable[Id] | None = None,
        include_seen: bool = False,
        offset: int = 0,
        near: Place | None = None,
        within: float | None = None,
        at_most: Numbered = None,
        boost: Numbered = None,
        language: str | None = None,
        explain: bool = False,
        ignore: str | Iterable[str] | None = None,
    ) -> Picks:
        """A ranked list with reasons. The keywords are the fields of `saywhy.Query`."""
        given = {name: value for name, value in locals().items() if name != "self"}
        return picks.recommend(self._state, Query(**given))

    def recommend_batch(self, queries: Any, n: int = 10, *, reasons: bool = False) -> pl.DataFrame:
        """Lists (`query`, `rank`, `item`, `score`), for a table or a list of queries.

        With `reasons`, each entry also has a `summary` and its `reasons`.
        """
        return pl.concat(self.iter_batch(queries, n, reasons=reasons))

    def iter_batch(self, queries: Any, n: int = 10, *, reasons: bool = False) -> Iterator[pl.DataFrame]:
        """The table of `recommend_batch` in pieces, of which few are in memory at once. No list is split."""
        batch = Batch.read(self._state, queries, n)
        return explained_lists(batch, n) if reasons else batch.lists()

    def similar(
        self,
        item: Id,
        where: Where = None,
        n: int = 10,
        *,
        offset: int = 0,
        near: Place | None = None,
        within: float | None = None,
        at_most: Numbered = None,
        boost: Numbered = None,
        language: str | None = None,
    ) -> Picks:
        """The items that reviewers describe most like this one."""
        query = Query(
            where=where,
            n=n,
            offset=offset,
            near=near,
            within=within,
            at_most=at_most,
            boost=boost,
            language=language,
        )
        return picks.similar(self._state, item, query)

    def search(self, name: str, n: int = 10) -> list[profiles.Match]:
        """Items by name, the closest first. Slips, accents and extra words are forgiven."""
        return profiles.search(self._state, name, n)

    def ask(
        self, item: Id, question: str, quotes: int = 3, *, language: str | None = None
    ) -> questions.Testimony:
        """What an item's reviewers say to a question such as "is it quiet?", with quotes of each side."""
        return questions.ask(self._state, item, question, quotes, language)

    def summary(self) -> profiles.Summary:
        """The model's size, aspects, contexts and filter fields."""
        return profiles.summary(self._state)

    def item(
        self, item: Id, quotes: int = 3, *, context: str | None = None, language: str | None = None
    ) -> ItemProfile:
        """An item's pros and cons, in one context if given, and its opinions by aspect, with quotes."""
        return item_profile(self._state, item, quotes, context, language)

    def quotes(
        self,
        item: Id,
        topic: str | None = None,
        *,
        aspect: str | None = None,
        side: Side = "for",
        context: str | None = None,
        order: Order = "surest",
        n: int = 10,
        offset: int = 0,
        language: str | None = None,
    ) -> list[Quote]:
        """A page of an item's quotes on a topic, or else on a whole aspect."""
        query = QuoteQuery(item, topic, aspect, side, context, order, n, offset, language)
        return item_quotes(self._state, query)

    def excerpt(self, review: Id, text: str) -> Excerpt:
        """The sentences before and after a quote, as far as they may be quoted too."""
        return excerpt(self._state, review, text)

    def suggestions(self, language: str | None = None) -> Suggestions:
        """Example requests and common contexts, for a search page to offer."""
        return suggestions(self._state, language)

    def user(self, user: Id) -> profiles.UserProfile:
        """A user's reviews, and how much each aspect weighs in their ratings."""
        return profiles.user(self._state, user)

    def context(self, context: str) -> profiles.ContextProfile:
        """What matters in a context."""
        return profiles.context(self._state, context)

    def domain(self) -> str:
        """The learned domain as TOML, which can be edited and passed to `fit`."""
        return self._state.fitted.miner.to_toml()

    def mine(
        self, reviews: Any, *, columns: Mapping[str, str] | None = None, query: str | None = None
    ) -> pl.DataFrame:
        """A row per opinion in any texts, read as the model's own reviews were."""
        from saywhy.mining.pipeline import opinions_table

        return opinions_table(read_texts(reviews, columns=columns, query=query), self._state.fitted.miner)

    def save(self, path: Path) -> None:
        """Write the model to a folder, which it follows from then on. What that folder has received stays."""
        folder, origin = Folder(path), self._origin
        if not isinstance(origin, Live):
            changes.save(folder, origin[0], origin[1].fitted)
        elif folder.path.resolve() != origin.folder.path.resolve():
            generation, fitted = origin.folder.read()
            changes.save(folder, generation.read(), fitted, origin.folder.journal)
        self._origin = Live(folder)

    def add_reviews(self, reviews: Any, **reading: Unpack[Reading]) -> changes.Receipt:
        """Store new reviews. They count in histories and evidence at once; in all else after `refit`."""
        folder, state = self._live.folder, self._state
        reading["scale"] = reading.get("scale") or state.scale
        return changes.add_reviews(folder, state, read_reviews(reviews, **reading))

    def update_items(self, items: Any) -> int:
        """Add items, or change their fields. An item whose `available` is false is never recommended."""
        return changes.change_items(self._live.folder, self._state, read_items(items))

    def forget(self, *, user: Id | None = None, item: Id | None = None, review: Id | None = None) -> int:
        """Erase one of these from results and from the folder, for good. Gives how many reviews went."""
        given = {
            kind: id for kind, id in {"user": user, "item": item, "review": review}.items() if id is not None
        }
        if len(given) != 1 or "" in given.values():
            raise SaywhyError("forget takes exactly one of a user, an item and a review")
        [(kind, id)] = given.items()
        return changes.forget(self._live, kind, as_id(id))

    def refit(self) -> None:
        """Fit again on all that the model holds."""
        changes.refit(self._live.folder)

    @property
    def settled(self) -> bool:
        """A hint, which never blocks, that the next call need not wait for a write or catch up with one."""
        return not isinstance(self._origin, Live) or self._origin.settled

    @property
    def _state(self) -> ModelState:
        return self._origin.now() if isinstance(self._origin, Live) else self._origin[1]

    @property
    def _live(self) -> Live:
        if not isinstance(self._origin, Live):
            raise SaywhyError("changes are kept in the model's folder, so save the model first")
        return self._origin


def fit(
    reviews: Any,
    items: Any = None,
    *,
    method: str | Method = DEFAULT_METHOD,
    domain: Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: Path | None = None,
    out: Path | None = None,
    cluster: str | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Learn from reviews: paths, a database URL with a `query`, or Polars, pandas or Arrow tables.

    With `out`, the model is saved there, and learns from the reviews that the folder has received too.
    With `cluster`, the address of a Dask scheduler, its workers read the text.
    """
    method = method_spec(method)  # Every mistake that can be seen now is reported before the long work.
    mining = Mining.of(miner=miner, domain=domain, lexicon=lexicon)
    folder = None if out is None else Folder(out)
    if folder:
        folder.check_ours()
    with workers(cluster) as executor:
        read = read_reviews(reviews, on_disk=executor is not None, **reading)
        for line in read.report:
            log.info(line)
        source = Source(Recipe(method, mining, read.scale), read, read_catalog(items, read))
        if folder:
            changes.fit(folder, source, executor)
            return Model(folder)
        return Model((source, state_of(derived.build(source, executor), method, read.scale)))


def mine(
    reviews: Any,
    *,
    domain: Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: Path | None = None,
    columns: Mapping[str, str] | None = None,
    query: str | None = None,
) -> pl.DataFrame:
    """A row per opinion in the reviews, by a miner that learns from them."""
    from saywhy.mining.pipeline import opinions_table, sample

    mining, read = (
        Mining.of(miner=miner, domain=domain, lexicon=lexicon),
        read_texts(reviews, columns=columns, query=query),
    )
    return opinions_table(read, mining.learn(sample(read)))


def load(path: Path) -> Model:
    """Open a model folder. No code in it is run."""
    return Model(Folder(path))
