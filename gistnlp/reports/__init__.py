"""The report on one or more training runs."""
