"""The dataset readers. Importing this package registers the built-in ones."""

from gistnlp.data.readers import (  # noqa: F401
    conll,
    dialogues,
    evidence,
    evidence_features,
    labelled,
    pairs,
    passages,
    questions,
    salience,
    styles,
    summaries,
    tagged,
)
