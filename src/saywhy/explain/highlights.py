"""The few topics of an item that its reasons are chosen from. They are kept, since the same items recur."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.results import Reason
from saywhy.explain.topic_worth import TopicWorth
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class HighlightSettings:
    kept: int = 16_384  # Items, each with a set of contexts. One takes about 4 kB.
    tried: int = 12  # Topics on a side, of which some may lack a convincing quote
    in_context: float = 2.0  # What reviewers in the asked context say is worth this much more.
    distinctive: float = (
        1.2  # An item stands out for a topic that is praised this many times as much as usual.
    )


SETTINGS = HighlightSettings()


@dataclass(slots=True)
class Candidate:
    """A topic that could be a reason."""

    worth: float
    topic: int
    aspect: int
    family: int  # An entry tells one topic of each.
    side: int
    context: int
    praise: int  # Reviewers, in that context
    complaints: int
    stands_out: bool
    worded: dict[tuple[str, int], Reason | None]  # By language and least quality


@dataclass(slots=True)
class Highlights:
    """Each list has the worthiest first."""

    strengths: list[Candidate]
    weaknesses: list[Candidate]


def highlights(state: ModelState, items: list[int], contexts: int = 0) -> list[Highlights]:
    kept = state.explained
    found = [kept.get((item, contexts)) for item in items]
    if missing := [item for item, own in zip(items, found, strict=True) if own is None]:
        if len(kept) > SETTINGS.kept:
            kept.clear()
        made = dict(zip(missing, _make(state, missing, contexts), strict=True))
        return [own or made[item] for item, own in zip(items, found, strict=True)]
    return found  # type: ignore[return-value]


def candidates(
    state: ModelState,
    worth: Array,
    side: int,
    counts: TopicWorth,
    row: int,
    context: int = ANY,
    most: int = SETTINGS.tried,
) -> list[Candidate]:
    """The worthiest topics on one side, from a worth for each topic and a row of the counts."""
    topics = worth.nonzero()[0]
    topics = topics[(-worth[topics]).argsort(kind="stable")[:most]]
    aspect, family = state.fitted.topic_stats.aspect, state.fitted.word_classes.family
    columns = worth, aspect, family, counts.praise[row], counts.complaints[row], counts.lift[row]
    return [
        Candidate(
            value,
            topic,
            of,
            kin,
            side,
            context,
            int(praise),
            int(complaints),
            lift >= SETTINGS.distinctive,
            {},
        )
        for topic, value, of, kin, praise, complaints, lift in zip(
            topics.tolist(), *[column[topics].tolist() for column in columns], strict=True
        )
    ]


def _make(state: ModelState, items: list[int], contexts: int) -> list[Highlights]:
    asked = [ANY, *(context for context in range(contexts.bit_length()) if contexts >> context & 1)]
    counts = TopicWorth.of(state, np.repeat(items, len(asked)), np.array(asked * len(items)))
    kept, made = state.explained, []
    for row, item in zip(range(0, len(counts.praise), len(asked)), items, strict=True):
        strength, weakness = counts.strength[row], counts.weakness[row]
        own = kept[item, 0] = kept.get((item, 0)) or Highlights(
            candidates(state, strength, PRAISE, counts, row),
            candidates(state, weakness, COMPLAINT, counts, row),
        )
        for within, context in enumerate(asked[1:], row + 1):
            # Where the context has enough to say of a topic, its counts come first. It makes no strength
            # of a drawback.
            worth = np.maximum(SETTINGS.in_context * counts.strength[within], 1.01 * strength)
            worth *= (counts.strength[within] > 0) & (weakness == 0)
            both = own.strengths + candidates(state, worth, PRAISE, counts, within, context)
            own = Highlights(sorted(both, key=attrgetter("worth"), reverse=True), own.weaknesses)
        kept[item, contexts] = own
        made.append(own)
    return made
