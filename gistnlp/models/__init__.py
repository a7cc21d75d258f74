"""The built-in models. Importing this package registers them."""

from gistnlp.models import (  # noqa: F401
    _classifier,
    _from_archive,
    _gist_detector,
    _gist_sources,
    _openqa,
    _pretrained_seq2seq,
    _seq2seq,
    _style,
    _tagger,
)
