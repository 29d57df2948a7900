"""Comparing methods on held-out reviews."""

from saywhy.evaluation.experiment import Evaluation, evaluate, split

__all__ = ["Evaluation", "evaluate", "split"]
