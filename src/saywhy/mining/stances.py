"""How a sentence uses a word, in one byte: its side, two flags, and its role."""

import numpy as np

# The side is that of a sure opinion that the word is part of. Any other word has its sentence's polarity, in
# the five steps between.
CRITICISED, NEUTRAL, PRAISED = 0, 3, 6
CRITICAL = 7  # The word that criticises: "scary" in "a scary street", where "street" is CRITICISED
SIDE_BITS = 7
NEGATED = 8
DOUBTFUL = 16  # Asked, supposed, wished for, or said of a rival, or perhaps denied: "if it had a pool"
# "Dog" is a NOUN in "our dog", a HEAD in "hot dog", a MODIFIER in "dog bowl", and a NAME in "The Black Dog".
# "Small" is an ATTRIBUTE in "a small pool", a PREDICATE in "the pool is small", and OF_ITEM in "it is small".
OTHER, NOUN, HEAD, MODIFIER, ATTRIBUTE, PREDICATE, OF_ITEM, NAME = range(8)
ROLE_SHIFT = 5

# Anything that depends on a stance is worked out once for each of the 256, from these.
STANCES = np.arange(256)
SIDE, ROLE = STANCES & SIDE_BITS, STANCES >> ROLE_SHIFT
POLARITY = np.array([-1, -1, -0.5, 0, 0.5, 1, 1, -1], np.float32)[SIDE]
IS_NEGATED, IS_DOUBTFUL = STANCES & NEGATED > 0, STANCES & DOUBTFUL > 0
IS_OPINION = (SIDE == CRITICISED) | (SIDE >= PRAISED)
IS_NOUN = (ROLE >= NOUN) & (ROLE <= MODIFIER)
IS_ADJECTIVE = (ROLE >= ATTRIBUTE) & (ROLE <= OF_ITEM)

# A position counts a sentence's tokens modulo 64. A comma or a conjunction counts as this many, so that
# the words on either side of it are not taken for a phrase; a hyphen counts as none.
BREAK = 3
