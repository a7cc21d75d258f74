"""Yelp and Amazon reviews."""
