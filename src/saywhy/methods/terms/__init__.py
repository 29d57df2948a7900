"""Shepitsen & Tomuro's methods, in which review terms stand beside users, items and ratings."""

from saywhy.methods.terms.methods import ItemKnn, RecRank, Rules, UserKnn

__all__ = ["ItemKnn", "RecRank", "Rules", "UserKnn"]
