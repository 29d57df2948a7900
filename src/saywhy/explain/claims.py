"""Reasons from the parts of a method's score."""

from functools import cached_property

from saywhy.explain.personal import PersonalReasons
from saywhy.explain.results import Reason
from saywhy.explain.topics import Entry
from saywhy.explain.wording import Wording, capital
from saywhy.methods.base import Claim
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState

TRIED = 4  # Parts of an entry, from the one that lifts it most
# The pick's own rating and count of reviews say the first two better, and no customer would say the others.
_UNTOLD = {"popular", "rating", "period", "words", "leaning", "topics"}


class ClaimReasons:
    """A part is a reason only where it lifts the entry."""

    def __init__(
        self, state: ModelState, ranking: Ranking, personal: PersonalReasons, wording: Wording
    ) -> None:
        self._state, self._ranking, self._personal, self._wording = state, ranking, personal, wording
        self._weights = ranking.breakdown.method.T.tolist()
        self._row = {kind: row for row, kind in enumerate(ranking.breakdown.kinds)}

    def of(self, place: int, entry: Entry) -> list[Reason]:
        if entry.item >= self._state.fitted_items:
            return [Reason("new", self._wording.say("new"), sum(self._weights[place]), [])]
        if self._row and self._state.ratings.reviews.item(entry.item):
            return self._of_kinds(place, entry)
        return self._of_claims(place, entry.item)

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

    def _of_kinds(self, place: int, entry: Entry) -> list[Reason]:
        """For a method that declares its parts' kinds, which spares working out the claim of each."""
        weights, row, personal, found = self._weights[place], self._row, self._personal, []
        if personal.stars:
            for kind in "terms", "history":
                if kind in row and (weight := weights[row[kind]]) > 0:
                    found.append(personal.like(entry.item, personal.alike[place], kind, weight))
                    break
        if personal.written and "topics" in row and (weight := weights[row["topics"]]) > 0:
            found.append(personal.habit(entry, weight))
        if self._ranking.query.contexts and "context" in row and (weight := weights[row["context"]]) > 0:
            claim = self._ranking.breakdown.claim(row["context"], entry.item)
            found.append(claim and self._worded(entry.item, claim, weight))
        return [reason for reason in found if reason]

    def _of_claims(self, place: int, item: int) -> list[Reason]:
        """At most one personal reason, and one other."""
        found = dict[bool, Reason]()
        for part in self._order[place][:TRIED]:
            if self._lifts[place][part] <= 0 or True in found:
                break
            claim = self._ranking.breakdown.claim(part, item)
            if claim and (reason := self._worded(item, claim, self._weights[place][part])):
                found.setdefault(bool(claim.items), reason)
        return [found[personal] for personal in (True, False) if personal in found]

    def _worded(self, item: int, claim: Claim, weight: float) -> Reason | None:
        wording, personal, english = self._wording, self._personal, self._wording.language == "en"
        if claim.kind == "similar":
            topics, themes = personal.comparer.shared(item, claim.items[0])
            text = wording.shared(topics, themes)
            return (
                Reason("similar", capital(text), weight, [], topic=topics[0] if topics else None)
                if text
                else None
            )
        if not english and claim.kind == "context":  # A method's own words are English.
            return Reason(claim.kind, wording.say("often", contexts=self._contexts), weight, [])
        if claim.kind in _UNTOLD or not claim.items:
            told = english and not claim.terms and claim.kind not in _UNTOLD
            return Reason(claim.kind, self._plain(claim), weight, []) if told else None
        # A shared name or city is worth telling only of an item with no reviews.
        if claim.kind == "listing" and english and not self._state.ratings.reviews.item(item):
            for source in filter(personal.stars.__contains__, claim.items):
                text = claim.text.format(items=wording.liked(personal.name(source), personal.stars[source]))
                return Reason(claim.kind, capital(text), weight, [])
        return personal.like(item, [(source, 1) for source in claim.items], claim.kind, weight)

    def _plain(self, claim: Claim) -> str:
        """The claim's own text, with names and words in place of their numbers."""
        fitted, names, listing = self._state.fitted, self._state.catalog.names, self._wording.listing
        if not (claim.items or claim.terms or claim.topics):
            return capital(claim.text.format(items="", terms="", topics="", contexts=self._contexts))
        text = claim.text.format(
            items=listing([names[other] or "an item since removed" for other in claim.items]),
            terms=listing([f'"{word}"' for term in claim.terms if (word := fitted.vocabulary.words[term])]),
            topics=listing([fitted.miner.topics[topic] for topic in claim.topics]),
            contexts=self._contexts,
        )
        return capital(text)

    @cached_property
    def _lifts(self) -> list[list[float]]:
        """Entries × parts: how far each is above that of the mean candidate."""
        return (self._ranking.breakdown.method.T - self._ranking.typical()).tolist()

    @cached_property
    def _order(self) -> list[list[int]]:
        return [sorted(range(len(lifts)), key=lifts.__getitem__, reverse=True) for lifts in self._lifts]

    @cached_property
    def _contexts(self) -> str:
        names = self._state.domain.context_names(self._ranking.query.contexts)
        return self._wording.listing([*map(self._wording.name, names)])
