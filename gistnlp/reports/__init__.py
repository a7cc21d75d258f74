"""The HTML report of one or more training runs."""

from gistnlp.reports._report import report
from gistnlp.reports._runs import seed_tables

__all__ = ["report", "seed_tables"]
