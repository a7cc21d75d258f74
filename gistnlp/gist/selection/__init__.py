"""Filling a budget with the best parts of scored documents."""
