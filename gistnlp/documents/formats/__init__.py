"""The built-in formats. Importing this package registers them."""

from gistnlp.documents.formats import office, pdf, prose, subtitles, web  # noqa: F401
