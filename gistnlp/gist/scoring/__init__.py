"""Scoring the words and sentences of documents."""
