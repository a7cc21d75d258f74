"""Finding the passages of many files that answer a question."""
