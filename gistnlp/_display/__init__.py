"""Showing results to people, on a terminal or a web page. Only `_samples` and `_report` import torch."""
