"""Models of what matters in a text."""
