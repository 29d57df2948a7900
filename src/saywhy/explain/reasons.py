"""Each entry's reasons, from all their sources, with weights that add up to its score."""

from collections.abc import Iterator

from saywhy.explain.claims import ClaimReasons
from saywhy.explain.highlights import highlights
from saywhy.explain.personal import PersonalReasons
from saywhy.explain.results import Reason
from saywhy.explain.topics import Entry, TopicReasons
from saywhy.explain.wishes import wish_reasons
from saywhy.explain.wording import Wording
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState

ROUNDING = 1e-12  # A smaller remainder of a score is none.


def explain(
    state: ModelState, ranking: Ranking, wording: Wording
) -> Iterator[tuple[list[Reason], list[Reason]]]:
    """For each entry: its reasons, and every part of its score if the query asks for that."""
    breakdown, query, items = ranking.breakdown, ranking.query, ranking.items.tolist()
    personal = PersonalReasons(state, ranking, wording)
    topics = TopicReasons(state, ranking, wording, personal.written)
    claims = ClaimReasons(state, ranking, personal, wording)
    other, entries = wording.say("other"), zip(items, highlights(state, items), strict=True)
    totals, promotions = breakdown.total.tolist(), breakdown.promotion.tolist()
    for place, (item, own) in enumerate(entries):
        entry, asked = Entry(item, place, set(), set(), {}, [], []), []
        if query.request:
            asked = wish_reasons(ranking, place, wording, entry.quoted)
            entry.wishes = {reason.topic for reason in asked if reason.topic}
        if promotion := promotions[place]:  # A boost is told as what it is.
            asked.insert(0, Reason("promoted", wording.say("promoted"), promotion, []))
        for reason in asked:
            (entry.drawbacks if reason.kind == "drawback" else entry.reasons).append(reason)
        topics.add_to(entry, own)
        reasons = entry.reasons + claims.of(place, entry) + entry.drawbacks or claims.plainest(place)
        rest = totals[place]
        for reason in reasons:
            rest -= reason.weight
        if len(reasons) == bool(promotion):
            reasons.append(Reason("other", wording.say("nothing"), rest, []))
        elif abs(rest) > ROUNDING:
            reasons.append(Reason("other", other, rest, []))
        parts = (
            [
                *asked,
                *_untold_wishes(ranking, place, entry.wishes),
                *_priorities(state, ranking, place),
                *claims.every(place),
            ]
            if ranking.query.explain
            else []
        )
        yield reasons, parts


def _untold_wishes(ranking: Ranking, place: int, told: set[str]) -> list[Reason]:
    """The parts of the score that are wishes with too little evidence to be a reason."""
    answers = ranking.query.request.answers if ranking.query.request else []
    return [
        Reason("part", f'similarity to "{answer.wish.text}"', weight, [])
        for part, answer in enumerate(answers)
        if (weight := ranking.breakdown.wishes.item(part, place))
        and not (answer.wish.stated and answer.wish.text in told)
    ]


def _priorities(state: ModelState, ranking: Ranking, place: int) -> list[Reason]:
    """The parts of the score that are opinions of aspects and topics."""
    breakdown, topics = ranking.breakdown, state.fitted.miner.topics
    weights = [*zip(state.domain.aspects, breakdown.aspects[:, place].tolist(), strict=True)]
    weights += [(topics[topic], row.item(place)) for topic, row in breakdown.topics.items()]
    return [Reason("part", f"opinions of {name}", weight, []) for name, weight in weights if weight]
