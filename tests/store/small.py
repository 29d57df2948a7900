"""A model of a few invented reviews, which fits in a moment."""

import saywhy

OTHERS = [
    {"review": f"o{n}", "user": f"guest{n}", "item": f"h{n % 3}", "rating": 4, "text": "The pool was great."}
    for n in range(8)
]


def fit(folder, reviews=(), ids=True, **options):
    rows = [
        {key: value for key, value in row.items() if ids or key != "review"} for row in [*OTHERS, *reviews]
    ]
    return saywhy.fit(
        rows, method="popular", miner="paper", domain="hotel", scale="1-5", out=folder, **options
    )


def texts(model, user="ann"):
    """The texts of a user's reviews."""
    state = model._state
    return sorted(s.archive.texts[row] for s in state.all_segments for row in s.rows_of(user).tolist())


def without(review, *keys):
    return {key: value for key, value in review.items() if key not in keys}
