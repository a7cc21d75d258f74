"""The built-in models. Importing this package registers them."""

from gistnlp.models import _gist_detector, _seq2seq  # noqa: F401
