"""The built-in models. Importing this package registers them."""

from gistnlp.models import _seq2seq  # noqa: F401
