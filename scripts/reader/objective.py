"""The loss that both the teacher and the student minimise."""

from typing import NamedTuple, Self

import numpy as np
import torch
from examples import Example

from saywhy.mining.tagger.labels import CATEGORY, FLAG, LEVEL, ROLE

CATEGORY_WEIGHT, FLAG_WEIGHT = 0.7, 2.0


class Labels(NamedTuple):
    tokens: torch.Tensor
    coarse: torch.Tensor  # Per token
    flags: torch.Tensor  # Per sentence

    @classmethod
    def of(cls, batch: list[Example]) -> Self:
        tokens = np.concatenate([example.labels for example in batch], dtype=np.float32)
        lengths = np.array([len(example.starts) for example in batch])
        coarse = np.repeat([example.coarse for example in batch], lengths)
        return cls(*map(torch.from_numpy, (tokens, coarse, tokens[np.cumsum(lengths) - lengths, FLAG])))


def loss(logits: torch.Tensor, flag_logits: torch.Tensor, labels: Labels) -> torch.Tensor:
    """Cross-entropy per token, summed over the heads."""
    levels = logits[:, LEVEL].log_softmax(1)
    negative, positive = (side.logsumexp(1, True).expand(-1, 3) for side in (levels[:, :3], levels[:, 4:]))
    levels = torch.where(labels.coarse[:, None], torch.cat([negative, levels[:, 3:4], positive], 1), levels)
    categories = CATEGORY_WEIGHT * logits[:, CATEGORY].log_softmax(1)
    total = -(
        labels.tokens[:, : CATEGORY.stop] * torch.cat([logits[:, ROLE].log_softmax(1), levels, categories], 1)
    ).sum()
    total += FLAG_WEIGHT * torch.nn.functional.binary_cross_entropy_with_logits(
        flag_logits, labels.flags.clip(0), (labels.flags >= 0).float(), reduction="sum"
    )
    return total / len(logits)
