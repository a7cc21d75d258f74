"""Turning public data sets' official files into records."""

from gistnlp.data.preparers import (
    cnndm,  # noqa: F401
    reviews,  # noqa: F401
    squad,  # noqa: F401
    triviaqa,  # noqa: F401
    visdial,  # noqa: F401
)
from gistnlp.data.preparers.preparer import Preparer, prepare

__all__ = ["Preparer", "prepare"]
