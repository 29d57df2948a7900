"""A miner that reads clause by clause, and learns from the reviews' own stars what words mean."""
