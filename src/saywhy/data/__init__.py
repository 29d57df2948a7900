"""Files, frames and databases, as checked tables of reviews and items."""
