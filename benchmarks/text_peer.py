"""A ranking peer that reads the text: what a user could write in an afternoon with scikit-learn."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.stats import zscore
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

WEIGHTS = (0, 0.05, 0.1, 0.2, 0.35, 0.6, 1, 1.6, 2.5, 4)
TUNING_CASES = 4_000


def ndcg(scores: np.ndarray, items: np.ndarray) -> np.ndarray:
    """NDCG@10 of each row of scores, whose one relevant column is given. A tie counts against it."""
    rank = (scores >= scores[np.arange(len(items)), items, None]).sum(axis=1)
    return (rank <= 10) * (items >= 0) / np.log2(rank + 1)


class TextPeer:
    """A weighted sum of five standardised scores.

    They are the TF-IDF cosine of an item's reviews with those of the history's items, the same less the
    item's mean cosine, the cosine with the user's own reviews, co-review, and popularity.
    """

    def __init__(self, reviews: pl.DataFrame, n_users: int, n_items: int) -> None:
        """`user` and `item` are numbers from 0; `user` may be null."""
        rows = reviews.with_row_index()
        by_user, by_item = (
            csr_array((np.ones(len(known), np.float32), (known[name], known["index"])), (size, len(rows)))
            for name, size in [("user", n_users), ("item", n_items)]
            for known in [rows.drop_nulls(name)]
        )
        vectorizer = CountVectorizer(min_df=3, stop_words="english", dtype=np.float32)
        counts, tfidf = (
            vectorizer.fit_transform(reviews["text"].fill_null("")),
            TfidfTransformer(sublinear_tf=True),
        )
        self.items, self.users = tfidf.fit_transform(by_item @ counts), tfidf.transform(by_user @ counts)
        self.histories = (by_user @ by_item.T).sign()
        self.alike = (self.items @ self.items.T).toarray()
        shared = (self.histories.T @ self.histories).toarray()
        self.together = shared / (np.sqrt(np.outer(shared.diagonal(), shared.diagonal())) + 5)
        np.fill_diagonal(self.alike, 0)
        np.fill_diagonal(self.together, 0)
        self.popularity = np.log1p(by_item @ (reviews["rating"].fill_null(5) >= 4).to_numpy())
        self.weights = np.full(5, 0.35, np.float32)

    def _parts(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """5 × users × items; and what is added to keep a user's own items off their list."""
        history = self.histories[users]
        alike, seen = history @ self.alike, history.toarray()
        parts = [
            alike,
            alike - seen.sum(axis=1, keepdims=True) * self.alike.mean(axis=0),
            (self.users[users] @ self.items.T).toarray(),
            history @ self.together,
            np.broadcast_to(self.popularity, seen.shape),
        ]
        return np.nan_to_num(zscore(np.array(parts, np.float32), axis=2)), seen * np.float32(-1e9)

    def score(self, users: np.ndarray) -> np.ndarray:
        parts, seen = self._parts(users)
        return np.tensordot(self.weights, parts, 1) + seen

    def tune(self, users: np.ndarray, items: np.ndarray) -> None:
        """Set the weights by coordinate search on these cases."""
        step = max(len(users) // TUNING_CASES, 1)
        (parts, seen), items = self._parts(users[::step]), items[::step]
        for index in [*range(len(parts))] * 3:
            self.weights[index] = 0
            rest = np.tensordot(self.weights, parts, 1) + seen
            self.weights[index] = max(WEIGHTS, key=lambda w: ndcg(rest + w * parts[index], items).mean())
