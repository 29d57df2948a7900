"""Chen & Chen's extraction of contextual opinions (section 4.1)."""
