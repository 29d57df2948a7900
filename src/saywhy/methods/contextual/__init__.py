"""Chen & Chen 2015: ranking by what reviewers say of each aspect, in the contexts asked for."""

from saywhy.methods.contextual.method import Contextual, Freer, Prefilter, Simpler
from saywhy.methods.contextual.population import fit_population
from saywhy.methods.contextual.preferences import Population
from saywhy.methods.contextual.weighting import context_weights

__all__ = ["Contextual", "Freer", "Population", "Prefilter", "Simpler", "context_weights", "fit_population"]
