"""The one object that users hold, and the two ways to get it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, TypedDict, Unpack

import polars as pl

from saywhy import forking
from saywhy.cluster import connected
from saywhy.data import as_id, read_catalog, read_events, read_items, read_reviews, read_texts
from saywhy.data.ratings import ModelRatings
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
from saywhy.ranking.query import Id, Numbered, Place, Query, Where, ids
from saywhy.ranking.state import ModelState
from saywhy.store import changes, derived, receiving
from saywhy.store.events import expiry, unexpired
from saywhy.store.folder import Folder
from saywhy.store.live import Live
from saywhy.store.overlay import state_of
from saywhy.store.source import Recipe, Source

Path = str | os.PathLike[str]
Ids = Id | Iterable[Id] | None


class Reading(TypedDict, total=False):
    """How to read reviews, where their source leaves it open."""

    columns: Mapping[str, str] | None  # A column's name for each role, such as {"user": "guest"}
    scale: str | tuple[float, float] | None  # The worst and best rating, such as "1-10"
    dates: str | None  # "day-first" or "month-first"
    query: str | None  # SQL, for a database URL


class Model(forking.Forwarding):
    """A fitted recommender. Threads may share it. Once saved or loaded, it follows its folder."""

    def __init__(self, origin: Folder | tuple[Source, ModelState]) -> None:
        self._follow(origin.path if isinstance(origin, Folder) else None)
        if forking.is_forked():
            self.summary()  # So that a bad folder is reported now
        else:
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
    ) -> questions.QuestionAnswer:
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

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write the model to a folder, which it follows from then on. What that folder has received stays.

        Without `force`, it does not replace a model of more than twice its size.
        """
        folder, origin = Folder(path), self._origin
        if not isinstance(origin, Live):
            changes.fit(folder, origin[0], force, fitted=origin[1].fitted)
        elif folder.path.resolve() != origin.folder.path.resolve():
            changes.copy(origin.folder, folder, force)
        self._origin = Live(folder)
        self._follow(folder.path)

    def add_reviews(self, reviews: Any, **reading: Unpack[Reading]) -> receiving.Receipt:
        """Add, edit or take down reviews: in histories and evidence at once, in all else after `refit`."""
        live = self._live
        state = self._state
        model = ModelRatings(state.scale, any(s.archive.totals[:, 1].any() for s in state.segments))
        return receiving.add_reviews(live, read_reviews(reviews, takedowns=True, model=model, **reading))

    def add_events(self, events: Any, *, dates: str | None = None) -> int:
        """Add clicks, purchases and the like to users' histories at once. Gives how many were taken."""
        folder = self._live.folder
        return folder.events.add(read_events(events, dates), folder.journal)

    def update_items(self, items: Any) -> int:
        """Add items, or change their fields. An item whose `available` is false is never recommended."""
        return receiving.change_items(self._live, read_items(items))

    def forget(self, *, user: Ids = None, item: Ids = None, review: Ids = None) -> int:
        """Erase users, items and reviews from results and files, for good. Gives how many reviews went."""
        erased = {"user": set(ids(user)), "item": set(ids(item)), "review": set(ids(review))}
        if not any(erased.values()) or any("" in some for some in erased.values()):
            raise SaywhyError("forget takes at least one user, item or review, and no blank id")
        return self._live.forget(erased)

    def withhold(self, review: Id, text: str | None = None) -> int:
        """Never quote a review again, or only its sentences that hold a text. It still counts."""
        return receiving.withhold(self._live, as_id(review), text)

    def refit(self) -> None:
        """Fit again on all that the model holds."""
        changes.refit(self._live.folder)
        self._live.now()

    def rollback(self) -> None:
        """Return to the fit before. What was received since stays, and what was erased stays gone."""
        changes.rollback(self._live.folder)
        self._live.now()

    def tidy(self) -> bool:
        """Finish any erasure that was cut short or held up. Whether the folder's files are clean."""
        self._live.now()
        return self._live.tidy()

    @property
    def settled(self) -> bool:
        """A hint, which never blocks, that the next call need not wait for a write or catch up with one."""
        return not forking.is_forked() and (not isinstance(self._origin, Live) or self._origin.settled)

    @classmethod
    def _open(cls, path: str) -> Self:
        return cls(Folder(path))

    def _write(self, path: str) -> None:
        Model(self._origin).save(path)  # type: ignore[arg-type]

    @property
    def _state(self) -> ModelState:
        return self._origin.now() if isinstance(self._origin, Live) else self._origin[1]

    @property
    def _live(self) -> Live:
        if self._is_copy or not isinstance(self._origin, Live):
            raise SaywhyError("changes are kept in the model's folder, so save the model first")
        return self._origin


def fit(
    reviews: Any,
    items: Any = None,
    *,
    events: Any = None,
    expire_events: float | None = None,
    method: str | Method = DEFAULT_METHOD,
    domain: Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: Path | None = None,
    out: Path | None = None,
    cluster: str | None = None,
    force: bool = False,
    **reading: Unpack[Reading],
) -> Model:
    """Learn from reviews: paths, a database URL with a `query`, or Polars, pandas or Arrow tables.

    `events` is a table of `user`, `item`, and optionally `kind` and `time`. With `expire_events`, this fit
    and each refit drop those that are more than so many days old.
    With `out`, the model is saved there, and learns from the reviews that the folder has received too.
    Without `force`, it does not replace a model of which it would lose over half the reviews or items.
    With `cluster`, the address of a Dask scheduler, its workers do most of the work.
    """
    if forking.is_forked():
        if out is None:
            raise SaywhyError("a process that was forked after saywhy was used can fit only with `out`")
        given = {name: value for name, value in locals().items() if name != "reading"}
        forking.run(fit, **given, **reading)
        return load(out)
    method = method_spec(method)  # Every mistake that can be seen now is reported before the long work.
    mining = Mining.of(miner=miner, domain=domain, lexicon=lexicon)
    folder = None if out is None else Folder(out)
    if folder:
        folder.check_ours()
    expired = expiry(expire_events)
    happened = unexpired(read_events([] if events is None else events, reading.get("dates")), expired)
    with connected(cluster):
        read = read_reviews(reviews, **reading)
        for line in read.report:
            log.info(line)
        recipe, catalog = (
            Recipe(method, mining, read.scale, expire_events),
            read_catalog(items, read, happened),
        )
        source = Source(recipe, read, catalog, items is not None, events=happened)
        if folder:
            changes.fit(folder, source, force)
            return Model(folder)
        return Model((source, state_of(derived.build(source, with_text=True), source)))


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
    if forking.is_forked():
        return forking.call(mine, **dict(locals()))
    from saywhy.mining.pipeline import opinions_table, sample

    mining, read = (
        Mining.of(miner=miner, domain=domain, lexicon=lexicon),
        read_texts(reviews, columns=columns, query=query),
    )
    return opinions_table(read, mining.learn(sample(read, mining.sample_tokens)))


def load(path: Path) -> Model:
    """Open a model folder. No code in it is run."""
    return Model(Folder(path))
