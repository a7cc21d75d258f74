"""Turning public data sets' official files into records."""

from gistnlp.data.preparers import cnndm, reviews, squad, triviaqa, visdial  # noqa: F401
from gistnlp.data.preparers.preparer import Preparer

__all__ = ["Preparer"]
