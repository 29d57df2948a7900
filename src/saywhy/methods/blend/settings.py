"""The blend's fixed settings. A damping is a number of average reviews that is added to an item's own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # Learning the weights
    least_cases: int = 50  # With fewer reviews to hold out, the built-in weights apply.
    enough_cases: int = 500  # With fewer reviews to hold out, events are held out too.
    most_folds: int = 5
    fold_reviews: int = 260_000  # There are several folds only while together they read no more than this.
    fold_share: float = 0.18  # The most that a fold holds out, of the reviews of users who have several
    # A fold that holds out less than this share of reviews keeps the dimensions of all reviews' embeddings.
    shared_dimensions: float = 0.035
    negligible: float = (
        0.01  # A fold that holds out less, of repeat users' reviews, gives the final audiences.
    )
    negatives: int = 96  # Sampled for each held-out item
    prior_cases: int = 40  # The built-in weights count as about this many cases.
    focus: float = 0.5  # Near 0 the loss is the log-likelihood; more ignores cases that nothing predicts.
    hessian_cases: int = 1_500  # Enough to steer by

    # Histories
    longest_history: int = 500  # At most this many of one user's reviews are compared with each other.
    events: int = 100_000  # Past this many, and one for each review, a sample of users' events is compared.
    least_like_slope: float = 0.1  # Below this, a ratio to the slope of likes would be noise.
    feedback_damping: int = 30  # The built-in weight of a kind of feedback counts as this many rows of it.

    # Ratings, popularity, contexts and aspects
    rating_damping: int = 5
    recent_share: float = 0.07  # A like's weight halves in the time that this share of reviews last took.
    lasting_share: float = 0.1  # The part of a like's weight that never fades
    context_damping: int = 40  # Towards what the item's embedding predicts
    aspect_damping: int = 10

    # Topics
    topics: int = 256  # The commonest
    topic_repeats: int = 3  # The most opinions of one topic that count in one review
    preference_damping: int = 3  # Opinions of no topic, added to each history
    known_for: float = 0.75  # An item is known for a topic from this many standard deviations of praise.

    # Co-review
    neighbours: int = 128  # Kept for each item
    co_review_dimensions: int = 128
    co_review_damping: int = 10
    co_review_shrinkage: float = 1.5
    ease_reviewers: int = 25  # EASE is solved for the items with at least so many,
    ease_items: int = 1_500  # and for at most so many items.
    ease_penalty: float = 300
    ease_weights: int = 256  # Kept for each item

    # Text
    rare_term_items: int = 50  # A term is rare if it sets apart at most this many items.
    audience_damping: int = 30  # Towards the audience that the item's embedding predicts
    audience_shrinkage: float = 3  # Mean variances added to the covariance's diagonal
    own_direction: float = 0.4  # The weight of an item's own embedding, beside its audience's
    audience_dimensions: int = 64  # Kept of an audience's,
    items_per_dimension: int = 48  # or more in a larger catalogue, whose audiences differ in more ways.
    word_dimensions: int = 64  # The leading ones of the embeddings, in which a user's words are read
    word_axes: int = 48  # Kept of the audiences among those. A model holds a byte of each for each review.
    alike_cosine: float = 0.3  # The least at which two items are said to be described alike

    # The catalogue
    label_items: int = 5_000  # A label that more items have costs too much to follow.
    listed_links: int = 200_000  # Up to this many pairs of items that share a label are held in memory.
    numeric_fields: int = 8

    # Shortlists
    whole_catalogue: int = 20_000  # Up to this many items, a query scores them all.
    shortlist: int = 1_000  # Items that are taken for their priors, and as many for their audiences
    linked_items: int = 3_000  # The most that are taken for links from the history
    context_items: int = 300  # Those that a context lifts most count as linked to a query that names it.
    sampled_items: int = 300  # Tell the spread of a query's scores, beside a shortlist a tenth as long.
    narrow_filter: int = 30_000  # Up to this many allowed items, each is looked up, which beats a scan.
    cluster_items: int = 128

    # Periods
    periods: int = 64
    period_smoothing: float = 0.05  # A review counts in nearby periods too, fading over this share of all.
    period_damping: int = 3
    present_weight: float = 0.3  # Of the latest period, beside 1 for all the dates of a history


SETTINGS = Settings()
