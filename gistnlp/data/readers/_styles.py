"""Texts with a style."""
