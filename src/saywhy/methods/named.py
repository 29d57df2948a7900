"""The methods that ship with the package, by name."""

from saywhy.methods.base import Method
from saywhy.methods.blend import Blend
from saywhy.methods.contextual import Contextual, Freer, Prefilter, Simpler
from saywhy.methods.ease import Ease
from saywhy.methods.popular import Popular
from saywhy.methods.terms import ItemKnn, RecRank, Rules, UserKnn

METHODS: dict[str, type[Method]] = {
    "blend": Blend,
    "popular": Popular,
    "ease": Ease,
    "freer": Freer,
    "prefilter": Prefilter,
    "simpler": Simpler,
    "contextual": Contextual,
    "item-knn": ItemKnn,
    "user-knn": UserKnn,
    "rules": Rules,
    "recrank": RecRank,
}
