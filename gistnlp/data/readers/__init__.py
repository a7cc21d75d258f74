"""The built-in dataset readers. Importing this package registers them."""

from gistnlp.data.readers import _dialogues, _labelled, _questions, _salience, _styles, _summaries, _tagged  # noqa: F401
