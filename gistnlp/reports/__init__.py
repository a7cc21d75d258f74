"""The HTML report of one or more training runs."""

from gistnlp.reports._report import report

__all__ = ["report"]
