"""The default method: many signals, with weights learned from the reviews themselves."""

from saywhy.methods.blend.method import SIGNALS, Blend

__all__ = ["SIGNALS", "Blend"]
