"""From scores to recommendations: filter, choose, diversify, explain."""
