"""Turning tokens into ids."""
