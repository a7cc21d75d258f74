"""The version of gistnlp."""

__version__ = "0.1.0"
