"""Text with no opinion, which keeps reviews that say the same from counting as copies."""

import random
import string


def filler(seed):
    rng = random.Random(seed)
    return " ".join(f"{rng.choice(string.ascii_uppercase)}{rng.randrange(9999)}" for _ in range(24)) + "."
