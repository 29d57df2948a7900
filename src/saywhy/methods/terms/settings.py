"""The fixed settings of Shepitsen & Tomuro's methods. Those that a user may set are in `methods.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    pca_rows: int = 20_000  # The most that components are learned from
    compared_items: int = 4_096  # Past twice this many items, each is compared by terms with so many like it.

    # Association rules
    most_sets: int = 200_000  # Frequent sets of one size; past this, the least support rises.
    consequents: int = 100  # The most rules kept for one antecedent
    items_per_term: int = 20  # In a term's transaction; with all, common words would tie everything.

    # The network
    layer_range: tuple[int, int] = (8, 200)  # A hidden layer's nodes
    layer_variance: float = 0.5  # A layer has a node for each component that it takes to cover this share.
    batch_items: int = 256
    learning_rate: float = 0.02

    # RecRank
    graph_terms: int = 2_000
    graph_cells: int = 50_000_000  # The most of items × terms, which is held dense
    walk_tolerance: float = 1e-4  # The most weight that may still be walking when a walk stops
    walk_steps: int = 200

    tried_items: int = 20  # The most items of a history that are looked at for one reason


SETTINGS = Settings()
