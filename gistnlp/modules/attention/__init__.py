"""Weighting the rows of a matrix by their similarity to a query."""
