"""The dataset readers. Importing this package registers the built-in ones."""

from gistnlp.data.readers import dialogues, evidence, labelled, questions, salience, styles, summaries, tagged  # noqa: F401
