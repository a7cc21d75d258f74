"""Style transfer, and the language model that judges its fluency. Importing this package registers them."""

from gistnlp.models._style import _arae, _cross_aligned, _editor, _language_model  # noqa: F401
