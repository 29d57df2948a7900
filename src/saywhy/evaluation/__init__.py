"""Comparing methods on held-out reviews."""

from saywhy.evaluation.experiment import evaluate
from saywhy.evaluation.outcome import Evaluation

__all__ = ["Evaluation", "evaluate"]
