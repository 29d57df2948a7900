"""What reviews say: opinions with their contexts, terms, and mentions of items."""

from saywhy.mining.choices import DEFAULT_MINER, MINERS, Mining
from saywhy.mining.domain import Domain
from saywhy.mining.miner import Miner

__all__ = ["DEFAULT_MINER", "MINERS", "Domain", "Miner", "Mining"]
