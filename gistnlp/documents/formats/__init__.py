"""The built-in formats. Importing this package registers them."""

from gistnlp.documents.formats import converted, prose, subtitles  # noqa: F401
