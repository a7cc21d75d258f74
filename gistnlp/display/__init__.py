"""Formatting results for a terminal, a web page or JSON. Nothing here imports torch."""

from gistnlp.display.escaping import escaped, format_metric, format_spread, printable, shown_value
from gistnlp.display.records import selection_record

__all__ = ["escaped", "format_metric", "format_spread", "printable", "selection_record", "shown_value"]
