"""Reasons from the parts of a method's score: the visitor's history, and what else a customer would say."""

from functools import cached_property

import numpy as np

from saywhy.explain.highlights import Highlights, highlights
from saywhy.explain.results import Reason
from saywhy.explain.wording import Wording, capital
from saywhy.methods.base import Claim
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState

TRIED = 4  # Parts of an entry, from the one that lifts it most
# The pick's own rating and count of reviews say the first two better, and no customer would say the others.
_UNTOLD = {"popular", "rating", "period", "words", "leaning", "topics"}


class ClaimReasons:
    """At most one personal reason for each entry, and one other."""

    def __init__(
        self, state: ModelState, ranking: Ranking, entries: list[Highlights], wording: Wording
    ) -> None:
        self._state, self._ranking, self._highlights, self._wording = state, ranking, entries, wording
        parts, candidates = ranking.breakdown.method, ranking.candidates
        weights = parts[:, ranking.items].T
        lifts = weights - parts @ (candidates / np.float32(np.count_nonzero(candidates) or 1))
        self._weights, self._lifts = weights.tolist(), lifts.tolist()
        self._order = (-lifts).argsort(kind="stable").tolist()
        history = ranking.history
        liked = history.liked
        self._stars: dict[int, float | None] = dict(
            zip(history.item[liked].tolist(), history.rating[liked].tolist(), strict=True)
        )
        if state.scale != (1, 5) or ranking.query.own:  # Then the stars are ours, and not the visitor's.
            self._stars = dict.fromkeys(self._stars, np.nan)
        self._stars |= dict.fromkeys(history.item[history.kind > 0].tolist())  # An event is no verdict.
        for item in history.item[~liked].tolist():
            self._stars.pop(item, None)
        self._untold: set[int] = set()  # Parts, which need not be described again

    def of(self, place: int) -> list[Reason]:
        item, found = self._ranking.items.item(place), dict[bool, Reason]()
        if item >= self._state.fitted_items:
            return [Reason("new", self._wording.say("new"), sum(self._weights[place]), [])]
        for part in self._order[place][:TRIED]:
            if self._lifts[place][part] <= 0 or True in found:
                break
            claim = None if part in self._untold else self._ranking.breakdown.claim(part, item)
            if claim and claim.kind in _UNTOLD:
                self._untold.add(part)
            elif claim and (reason := self._worded(place, claim)):
                reason.weight = self._weights[place][part]
                found.setdefault(bool(claim.items), reason)
        return [found[personal] for personal in (True, False) if personal in found]

    def plainest(self, place: int) -> list[Reason]:
        """For an entry with nothing else to say: its popularity or its rating, if either lifts it."""
        item = self._ranking.items.item(place)
        for part in self._order[place] if item < self._state.fitted_items else ():
            claim = self._ranking.breakdown.claim(part, item) if self._lifts[place][part] >= 0 else None
            if claim and claim.kind in ("popular", "rating") and self._wording.language == "en":
                return [Reason(claim.kind, self._plain(claim), self._weights[place][part], [])]
        return []

    def every(self, place: int) -> list[Reason]:
        """Every part, in the method's own words."""
        item, breakdown, reasons = self._ranking.items.item(place), self._ranking.breakdown, []
        for part in self._order[place]:
            claim = breakdown.claim(part, item) if item < self._state.fitted_items else None
            text = f"{breakdown.names[part]}: {self._plain(claim)}" if claim else breakdown.names[part]
            reasons.append(Reason("part", text, self._weights[place][part], []))
        return reasons

    def _worded(self, place: int, claim: Claim) -> Reason | None:
        if claim.kind == "similar":
            shared = self._shared(place, claim.items[0], 2)
            return (
                Reason("similar", self._wording.similar(shared), 0, [], topic=shared[0]) if shared else None
            )
        english = self._wording.language == "en"  # A method's own words are English.
        if not english and claim.kind == "context":
            return Reason(claim.kind, self._wording.say("often", contexts=self._contexts), 0, [])
        if not claim.items:
            return None if claim.terms or not english else Reason(claim.kind, self._plain(claim), 0, [])
        # A shared name or city is worth telling only of an item with no reviews.
        catalog, reviewed = self._state.catalog, self._state.ratings.reviews[self._ranking.items[place]] > 0
        for source in (item for item in claim.items if item in self._stars and catalog.names[item]):
            name = None if catalog.names[source] == catalog.ids[source] else catalog.names[source]
            if claim.kind == "listing" and english and not reviewed:
                text = claim.text.format(items=self._wording.liked(name, self._stars[source]))
                return Reason(claim.kind, capital(text), 0, [])
            if shared := self._shared(place, source, 1):
                text = self._wording.like(name, self._stars[source], shared)
                return Reason(claim.kind, text, 0, [], topic=shared[0])
            if claim.kind == "history":
                return Reason(claim.kind, self._wording.also_chosen(name, self._stars[source]), 0, [])
        return None

    def _shared(self, place: int, other: int, most: int) -> list[str]:
        """The topics for which an entry and another item both stand out."""
        own, others = self._highlights[place].distinctive, highlights(self._state, [other])[0].distinctive
        topics = sorted(own.keys() & others.keys(), key=lambda t: (-min(own[t], others[t]), t))
        return [self._state.fitted.miner.topics[topic] for topic in topics[:most]]

    def _plain(self, claim: Claim) -> str:
        """The claim's own text, with names and words in place of their numbers."""
        names, words, listing = (
            self._state.catalog.names,
            self._state.fitted.vocabulary.words,
            self._wording.listing,
        )
        text = claim.text.format(
            items=listing([names[other] or "an item since removed" for other in claim.items]),
            terms=listing([f'"{word}"' for term in claim.terms if (word := words[term])]),
            topics=listing([self._state.fitted.miner.topics[topic] for topic in claim.topics]),
            contexts=self._contexts,
        )
        return capital(text)

    @cached_property
    def _contexts(self) -> str:
        return self._wording.listing(
            [*map(self._wording.name, self._state.domain.context_names(self._ranking.query.contexts))]
        )
