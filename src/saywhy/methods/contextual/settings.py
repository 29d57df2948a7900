"""The fixed settings of Chen & Chen's method. Those that a user may set are fields of the methods."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    significance: float = 0.1  # Of LRM's t test (section 4.2.1)
    weight_range: tuple[float, float] = (0.1, 3.0)  # Of a context's weight for an aspect (Eq. 8)

    # PRM's expectation-maximisation (Eq. 6)
    em_users: int = 30_000  # A sample of this many fixes the population's few dozen parameters.
    em_rounds: int = 40
    em_tolerance: float = 1e-5  # Of the log-likelihood, per review
    least_noise: float = 1e-4  # Ratings that the opinions explain exactly would drive σ² to 0.

    # Learning α. The first three bound its time and memory, however large the corpus.
    cases: int = 20_000
    negatives: int = 2_048
    context_sets: int = 256
    alpha_grid: tuple[float, ...] = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)  # For the holistic level

    # WARP (Algorithm 1)
    epochs: int = 30
    tolerance: float = 1e-3  # Of the objective, from one epoch to the next
    learning_rate: float = 0.02  # λ
    norm_bound: float = 8.0  # H
    draws: int = 100  # The most negatives that one case tries


SETTINGS = Settings()
