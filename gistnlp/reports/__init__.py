"""The HTML report of one or more training runs."""

from gistnlp.reports.pages import report
from gistnlp.reports.runs import seed_tables

__all__ = ["report", "seed_tables"]
