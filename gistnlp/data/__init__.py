"""From files to batches: readers, fields, tokenizers, indexers, the vocabulary and batching."""

import gistnlp.data.indexers.pretrained
import gistnlp.data.tokenizers.pretrained
import gistnlp.data.vocabulary.kinds  # noqa: F401
from gistnlp.data.batching import BatchSampler, DataLoader
from gistnlp.data.dataset import Dataset
from gistnlp.data.fields.field import Field, Numbers
from gistnlp.data.fields.labels import Label, Tags
from gistnlp.data.fields.text import Text, TextList
from gistnlp.data.fields.text_batch import TextBatch
from gistnlp.data.indexers.indexer import TokenIndexer
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.embedded import EmbeddedParts
from gistnlp.data.vocabulary.vocabulary import PADDING_ID, UNKNOWN_ID, Vocabulary
from gistnlp.files import Record, Row, read_json_lines, read_table

__all__ = [
    "PADDING_ID",
    "UNKNOWN_ID",
    "BatchSampler",
    "DataLoader",
    "Dataset",
    "DatasetReader",
    "EmbeddedParts",
    "Field",
    "Label",
    "Numbers",
    "Record",
    "Row",
    "Tags",
    "Text",
    "TextBatch",
    "TextList",
    "TokenIndexer",
    "Tokenizer",
    "Vocabulary",
    "read_json_lines",
    "read_table",
]
