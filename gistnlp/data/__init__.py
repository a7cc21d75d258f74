"""From files to batches: readers, fields, tokenizers, indexers, the vocabulary and batching."""

from gistnlp.data import _subwords, _vocabulary_kinds  # noqa: F401
from gistnlp.data._batching import BatchSampler, DataLoader
from gistnlp.data._dataset import Dataset
from gistnlp.data._fields import Field, Label, Numbers, Tags, Text, TextList
from gistnlp.data._files import Record, read_json_lines, read_lines
from gistnlp.data._indexers import TokenIndexer
from gistnlp.data._reader import DatasetReader
from gistnlp.data._tables import read_table
from gistnlp.data._text_batch import TextBatch
from gistnlp.data._tokenizers import Tokenizer
from gistnlp.data._vocabulary import Vocabulary

__all__ = [
    "BatchSampler",
    "DataLoader",
    "Dataset",
    "DatasetReader",
    "Field",
    "Label",
    "Numbers",
    "Record",
    "Tags",
    "Text",
    "TextBatch",
    "TextList",
    "TokenIndexer",
    "Tokenizer",
    "Vocabulary",
    "read_json_lines",
    "read_lines",
    "read_table",
]
