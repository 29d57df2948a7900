"""From the tagger's probabilities to an opinion's score."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.evidence import CLEAR

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged


@dataclass(frozen=True)
class Thresholds:
    """The least confidence of a clear opinion, chosen on held-out labels."""

    praise: float = 0.4
    complaint: float = 0.25  # Complaints are rarer and less plainly worded, and a visitor needs them more.
    implied: float = 0.65
    # The least chance of a span that is no clear opinion, for it to be kept as a mention
    mention: float = 0.26
    negative_mention: float = 0.15


THRESHOLDS = Thresholds()


def scores_of(tagged: "Tagged", least: Thresholds = THRESHOLDS) -> tuple[Array, Array, Array]:
    """Each opinion's score and confidence, and whether it is worth keeping.

    A clear opinion scores its strength. Any other is a mere mention, whose small score says how it leans.
    """
    lean = tagged.praise - tagged.complaint
    confidence = tagged.chance * np.maximum(tagged.praise, tagged.complaint)
    needed = np.where(tagged.named, np.where(lean > 0, least.praise, least.complaint), least.implied)
    clear = confidence >= needed
    score = np.where(clear, np.copysign(tagged.strength, lean), np.float32(0.9 * CLEAR) * lean)
    return (
        score,
        confidence,
        clear | (tagged.chance >= np.where(lean > 0, least.mention, least.negative_mention)),
    )
