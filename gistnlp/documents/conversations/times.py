"""Patterns for the dates and times that chat programs write, in any locale."""

_HALF_OF_DAY = r"(?:[AaPp]\.?\s?[Mm]\b\.?|[上下中]午|晚上|早上|凌晨|傍晚|午[前後]|오[전후]|vorm\.|nachm\.|[صم])"
_MONTH = r"[^\W\d_]{3,9}\.?"

DATE = rf"(?:\d{{1,4}}[./-]\s?\d{{1,2}}[./-]\s?\d{{1,4}}\.?|\d\d?\s{_MONTH}\s\d{{4}}|{_MONTH}\s\d\d?,\s\d{{4}})"
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?:Z|[+-]\d\d:\d\d|\s(?:UTC|GMT))?"
TIME = rf"(?:{_HALF_OF_DAY}\s?)?{_CLOCK}(?:\s?{_HALF_OF_DAY})?"
DATE_AND_TIME = rf"{DATE}(?:[,،]?\s(?:at\s|à\s|um\s)?|T)(?:{TIME}|\d\d?\.\d\d(?:\.\d\d)?)"
"""Only after a date can `17.42` be told from a number."""
STAMP = rf"(?:{DATE_AND_TIME}|(?:\d\d?/\d\d?,?\s)?{TIME})"
"""A time, with or without a date."""
