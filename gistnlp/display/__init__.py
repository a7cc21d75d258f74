"""Formatting results for a terminal, a web page or JSON. Nothing here imports torch."""

from gistnlp.display._records import selection_record
from gistnlp.display._text import escaped, format_metric, format_spread, printable, shown_value

__all__ = ["escaped", "format_metric", "format_spread", "printable", "selection_record", "shown_value"]
