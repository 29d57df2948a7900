"""A recommender that reads reviews, and says why in reviewers' own words."""
