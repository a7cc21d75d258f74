"""The ids of words, characters and labels, and their vectors."""
