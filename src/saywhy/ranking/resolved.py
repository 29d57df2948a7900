"""A query, checked against the model and put in numbers."""

from dataclasses import dataclass, field
from typing import Self

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data import as_id, read_reviews
from saywhy.errors import SaywhyError
from saywhy.index.corpus import Records
from saywhy.ranking.controls import Controls
from saywhy.ranking.query import Query, ids, names
from saywhy.ranking.requests import AppliedRequest
from saywhy.ranking.state import ModelState
from saywhy.search.reading import Reading
from saywhy.search.request import Request


@dataclass(slots=True)
class ResolvedQuery:
    allowed: Array  # Per item. It may be shared, so it is never changed in place.
    notices: list[str]
    controls: Controls
    user: str | None = None
    contexts: int = 0
    care: dict[int, float] = field(default_factory=dict)  # By aspect
    care_topics: dict[int, float] = field(default_factory=dict)
    explain: bool = False
    language: str | None = None  # None is that of most reviews.
    request: Request | None = None
    reading: Reading = field(default_factory=Reading)
    own: list[Records] = field(default_factory=list)  # The history that the query itself carries
    include_seen: bool = False

    @classmethod
    def of(cls, state: ModelState, query: Query) -> Self:
        controls = Controls.of(state, query)
        resolved = cls(
            controls.allowed,
            controls.notices,
            controls,
            include_seen=query.include_seen,
            explain=query.explain,
            language=query.language,
        )
        if query.user is not None:
            resolved.user = as_id(query.user)
        if query.context is not None:
            resolved.contexts = state.domain.context_bits(names(query.context))
        if query.text and query.text.strip():
            resolved._read_words(state, query, query.text)
        if query.care is not None:
            resolved._read_priorities(state, query.priorities)
        if query.exclude is not None:
            resolved.allowed = resolved.allowed.copy()
            resolved.allowed[_known(state, ids(query.exclude))] = False
        if resolved.reading.liked or not (query.liked is query.disliked is query.reviews is None):
            resolved._read_history(state, query)
        return resolved

    @property
    def steers(self) -> bool:
        """Whether it adds to the method's scores."""
        return bool(self.care or self.care_topics or self.request) or self.controls.boosts is not None

    def _read_priorities(self, state: ModelState, priorities: dict[str, float]) -> None:
        """A name stands for the aspect so called, or else a topic, or else the aspect that lists it."""
        for name, strength in priorities.items():
            topic = -1 if state.domain.names_aspect(name) else state.domain.topic_of(name)
            care, index = (
                (self.care, state.domain.aspect_index(name)) if topic < 0 else (self.care_topics, topic)
            )
            care[index] = strength
            if not strength:
                del care[index]

    def _read_words(self, state: ModelState, query: Query, text: str) -> None:
        applied = AppliedRequest.of(state, query, text, self.contexts, self.allowed)
        self.request, self.reading = applied.request, applied.reading
        self.contexts, self.allowed = applied.contexts, applied.allowed
        self.language = self.language or applied.reading.language
        self.notices += applied.notices

    def _read_history(self, state: ModelState, query: Query) -> None:
        liked, disliked = (list(dict.fromkeys(ids(items))) for items in (query.liked, query.disliked))
        if both := {*liked} & {*disliked}:
            raise SaywhyError(f"item {min(both)!r} is both liked and disliked")
        liked += [item for item in dict.fromkeys(self.reading.liked) if item not in liked + disliked]
        reviews = None if query.reviews is None else read_reviews(query.reviews, scale=state.scale)
        reviewed: list[str] = reviews.table["item"].to_list() if reviews else []
        if len(liked) + len(disliked) + len(reviewed) > limits.HISTORY_REVIEWS:
            raise SaywhyError(
                f"the history is over the limit of {limits.HISTORY_REVIEWS:,} items and reviews"
            )
        if unknown := [item for item in [*liked, *disliked, *reviewed] if item not in state.catalog.code]:
            self.notices.append(f"Left out of the history, as unknown: {', '.join(unknown[:5])}.")
        for items, stars in (liked, 5), (disliked, 1):
            if codes := _known(state, items):
                self.own.append(state.fitted.segment.records.rated(codes, stars))
        if reviews:
            self.own.append(state.fitted.mine(reviews, state.catalog).records)


def _known(state: ModelState, items: list[str]) -> list[int]:
    return [state.catalog.code[item] for item in items if item in state.catalog.code]
