"""Turning tokens into vectors."""
