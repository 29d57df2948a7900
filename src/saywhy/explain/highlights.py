"""The few topics of an item that its reasons are chosen from. They are kept, since the same items recur."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.results import Reason
from saywhy.explain.topic_worth import TopicWorth, best_first
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.ranking.state import ModelState

KEPT = 2_048  # Items, each with a set of contexts
TRIED = 12  # Topics on a side, of which some may lack a convincing quote
IN_CONTEXT = 2.0  # What reviewers in the asked context say is worth this much more.
DISTINCTIVE = 1.25  # An item stands out for a topic when it is praised this many times as much as is usual.
MAIN_TOPICS = 50  # A rarer one, such as the garlic, is no reason to like two items.


class Candidate(NamedTuple):
    worth: float
    topic: int
    side: int
    context: int
    praise: int  # Reviewers, in that context
    complaints: int


@dataclass(slots=True)
class Highlights:
    """Each list has the worthiest first."""

    strengths: list[Candidate]
    weaknesses: list[Candidate]
    distinctive: dict[int, float]  # The worth of the main topics for which it stands out
    worded: dict[tuple, Reason | None] = field(default_factory=dict)  # The reasons made of them so far


def highlights(state: ModelState, items: list[int], contexts: int = 0) -> list[Highlights]:
    found = [state.highlights.get((item, contexts)) for item in items]
    if missing := [item for item, kept in zip(items, found, strict=True) if kept is None]:
        made = dict(zip(missing, _make(state, np.array(missing), contexts), strict=True))
        if len(state.highlights) > KEPT:
            state.highlights.clear()
        state.highlights.update({(item, contexts): value for item, value in made.items()})
        return [kept or made[item] for item, kept in zip(items, found, strict=True)]
    return found  # type: ignore[return-value]


def candidates(worth: Array, side: int, counts: TopicWorth, context: int = ANY) -> list[list[Candidate]]:
    """For each item, its worthiest topics on one side."""
    praise, complaints = counts.praise.item, counts.complaints.item
    return [
        [
            Candidate(value, t, side, context, int(praise(row, t)), int(complaints(row, t)))
            for value, t in best
        ]
        for row, best in enumerate(best_first(worth, TRIED))
    ]


def _make(state: ModelState, items: Array, contexts: int) -> list[Highlights]:
    everyone = TopicWorth.of(state, items)
    strengths = candidates(everyone.strength, PRAISE, everyone)
    for context in (context for context in range(contexts.bit_length()) if contexts >> context & 1):
        within = TopicWorth.of(state, items, context)
        # Where the context has enough to say of a topic, its counts come first. It makes no strength of
        # what most reviewers complain of.
        worth = np.maximum(IN_CONTEXT * within.strength, 1.01 * everyone.strength)
        worth *= (within.strength > 0) & (everyone.weakness == 0)
        more = candidates(worth, PRAISE, within, context)
        strengths = [sorted(own + others, reverse=True) for own, others in zip(strengths, more, strict=True)]
    stands_out = everyone.strength * ((everyone.lift >= DISTINCTIVE) & (everyone.praise > 1))
    distinctive = [{t: value for value, t in best} for best in best_first(stands_out[:, :MAIN_TOPICS], TRIED)]
    return list(map(Highlights, strengths, candidates(everyone.weakness, COMPLAINT, everyone), distinctive))
