"""The few topics of an item that its reasons are chosen from. They are kept, since the same items recur."""

from dataclasses import dataclass
from itertools import chain, pairwise
from operator import attrgetter

import numpy as np

from saywhy.arrays import Array, turns
from saywhy.explain.results import Reason
from saywhy.explain.topic_worth import TopicWorth
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.quote_scores import CONVINCING, PLAIN, SURE
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class HighlightSettings:
    kept: int = 16_384  # Items, each with a set of contexts. One takes about 4 kB.
    tried: int = 9  # Topics on a side, of which some may lack a convincing quote
    in_context: float = 2.0  # What reviewers in the asked context say is worth this much more.
    distinctive: float = 1.2  # An item stands out for a topic at this many times the usual praise.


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
    # Its last reason, after the language and least quality
    worded: tuple[str, int, Reason | None] | None = None

    @property
    def least_quality(self) -> int:
        """Of its quote. More is asked of praise, which is plentiful, and of a lone complaint."""
        return PLAIN if self.side == PRAISE else CONVINCING if self.complaints > 1 else SURE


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
    state: ModelState, worth: Array, side: int, counts: TopicWorth, most: int = SETTINGS.tried
) -> list[list[Candidate]]:
    """For each row of the counts, its worthiest topics on one side."""
    rows, topics = np.divmod(cells := np.flatnonzero(worth), worth.shape[1])
    order = np.lexsort((-worth.take(cells), rows))
    order = order[turns(rows) < most]
    cells, rows, topics = cells[order], rows[order], topics[order]
    columns = (
        worth.take(cells),
        topics,
        state.fitted.topic_stats.aspect[topics],
        state.fitted.word_classes.family[topics],
        np.full(len(rows), side),
        counts.contexts[rows],
        counts.praise.take(cells).astype(int),
        counts.complaints.take(cells).astype(int),
        counts.lift.take(cells) >= SETTINGS.distinctive,
    )
    found = [*map(Candidate, *(column.tolist() for column in columns))]
    return [
        found[start:end] for start, end in pairwise(rows.searchsorted(np.arange(len(worth) + 1)).tolist())
    ]


def _make(state: ModelState, items: list[int], contexts: int) -> list[Highlights]:
    asked = [ANY, *(context for context in range(contexts.bit_length()) if contexts >> context & 1)]
    counts = TopicWorth.of(state, np.array(items * len(asked)), np.repeat(asked, len(items)))
    strength, weakness = counts.strength.reshape(len(asked), len(items), -1), counts.weakness[: len(items)]
    if contexts:
        # Where a context has enough to say of a topic, its counts come first. It makes no strength of a
        # drawback.
        told = (strength[1:] > 0) & (weakness == 0)
        strength[1:] = np.maximum(SETTINGS.in_context * strength[1:], 1.01 * strength[0]) * told
    strengths = candidates(state, strength.reshape(counts.strength.shape), PRAISE, counts)
    kept, made = state.explained, []
    for row, (item, weaknesses) in enumerate(
        zip(items, candidates(state, weakness, COMPLAINT, counts), strict=True)
    ):
        own = kept.setdefault((item, 0), Highlights(strengths[row], weaknesses))
        if contexts:
            every = chain(own.strengths, *strengths[row + len(items) :: len(items)])
            own = kept[item, contexts] = Highlights(
                sorted(every, key=attrgetter("worth"), reverse=True), own.weaknesses
            )
        made.append(own)
    return made
