"""What the opinion tagger says of each token and each sentence. Its training scripts share these."""

from enum import IntEnum


class Role(IntEnum):
    NONE = 0
    TARGET = 1  # It names the thing judged: "the *breakfast* was cold".
    CUE = 2  # It judges a target: "the breakfast was *cold*".
    IMPLIED = 3  # It judges a thing that is not named: "*overpriced*".


class Flag(IntEnum):
    UNCLEAR = 0  # It would be a poor quote without the rest of its review.
    PRIVATE = 1  # It identifies a private person or a home.
    ABUSIVE = 2  # It holds a slur or an obscenity.


LEVELS = (-3, -2, -1, 0, 1, 2, 3)  # From an emphatic complaint, through a mere mention, to emphatic praise
# The kinds of thing judged. Each has the words that may name the topic and the aspect of an opinion that only
# implies it, as "overpriced" does.
CATEGORIES = {
    "overall": (),
    "price": ("price", "value"),
    "location": ("location",),
    "room": ("room",),
    "clean": ("cleanliness",),
    "sleep": ("sleep",),
    "noise": ("noise",),
    "service": ("service",),
    "facility": ("facilities",),
    "food": ("food", "taste", "flavor"),
    "atmosphere": ("atmosphere",),
    "quality": ("quality",),
    "performance": ("performance",),
    "usability": ("ease of use", "usability"),
    "design": ("look", "design", "appearance", "graphics", "decor"),
    "fit": ("fit", "size"),
    "other": (),
}

# Columns of the network's output
ROLE = slice(0, len(Role))
LEVEL = slice(ROLE.stop, ROLE.stop + len(LEVELS))
CATEGORY = slice(LEVEL.stop, LEVEL.stop + len(CATEGORIES))
FLAG = slice(CATEGORY.stop, CATEGORY.stop + len(Flag))
OUTPUTS = FLAG.stop
