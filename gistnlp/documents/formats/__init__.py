"""The built-in formats. Importing this package registers them."""

from gistnlp.documents.formats import code, diff, json, lines, mail, office, pdf, prose, subtitles, table, web, yaml  # noqa: F401
