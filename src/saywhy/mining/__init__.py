"""What reviews say: opinions with their contexts, terms, and mentions of items."""
