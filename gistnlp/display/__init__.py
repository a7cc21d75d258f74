"""Showing results to people, on a terminal or a web page. Only `_samples` and `_report` import torch."""

from gistnlp.display._records import selection_record
from gistnlp.display._text import escaped, format_metric, printable, shown_value

__all__ = ["escaped", "format_metric", "printable", "selection_record", "shown_value"]
