"""What is known of each item: opinion counts, quotes, searchable sentences and embeddings."""
