"""The kinds of column that a reader can declare."""
