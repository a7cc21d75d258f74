"""The built-in models. Importing this package registers them."""

from gistnlp.models import _classifier, _from_archive, _gist_detector, _gist_sources, _openqa, _seq2seq, _style, _tagger  # noqa: F401
