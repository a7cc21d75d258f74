"""Splitting text into tokens."""
