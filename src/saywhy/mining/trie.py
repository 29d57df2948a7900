"""The kernel of `Matcher`."""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.kernels import kernel

HYPHEN = 1  # Its number among a trie's words, where 0 is any unlisted word
UNLISTED = -2


@kernel
def walk(
    numbers: Array, word: Array, sentence_bounds: Array,
    labels: Array, edge_bounds: Array, step: Array, child: Array, found: Array,
) -> int:  # fmt: skip
    """Write the longest phrase at each token, unless it lies inside the one before, and count them."""
    count, covered = 0, -1
    for s in range(len(sentence_bounds) - 1):
        end = sentence_bounds[s + 1]
        for first in range(sentence_bounds[s], end):
            node = numbers[word[np.uint64(first)]]
            label, last = labels[node], first
            low, high = edge_bounds[node], edge_bounds[node + 1]
            t = first + 1
            while low < high and t < end:
                wanted = numbers[word[t]]
                if wanted == 0:
                    break
                if wanted != HYPHEN:
                    size = high - low
                    while size > 1:
                        half = size >> 1
                        low += half * (step[low + half] <= wanted)
                        size -= half
                    if step[low] != wanted:
                        break
                    node = child[low]
                    low, high = edge_bounds[node], edge_bounds[node + 1]
                    if labels[node] != UNLISTED:
                        label, last = labels[node], t
                t += 1
            if label != UNLISTED and last > covered:
                found[0, count], found[1, count], found[2, count] = first, last, label
                count, covered = count + 1, last
    return count
