"""The built-in models. Importing this package registers them."""

from gistnlp.models import _classifier, _gist_detector, _gist_sources, _seq2seq, _style  # noqa: F401
