"""Comparing methods on held-out reviews."""

from saywhy.evaluation.experiment import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
