"""Turning public data sets' official files into records."""

from gistnlp.data.preparers import _cnndm, _reviews, _squad, _triviaqa, _visdial  # noqa: F401
from gistnlp.data.preparers._preparer import Preparer, prepare

__all__ = ["Preparer", "prepare"]
