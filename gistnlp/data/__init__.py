"""From files to batches: readers, fields, tokenizers, indexers, the vocabulary and batching."""

from gistnlp.data import _subwords, _vocabulary_kinds  # noqa: F401
from gistnlp.data._batching import Batches, BatchSampler, BucketBatchSampler, DataLoader
from gistnlp.data._cache import read_dataset
from gistnlp.data._columns import Column
from gistnlp.data._dataset import Batch, Dataset
from gistnlp.data._fields import (
    Collate,
    Encoding,
    Field,
    Interner,
    Label,
    Lookup,
    Numbers,
    Segments,
    Tags,
    Text,
    TextList,
)
from gistnlp.data._held_out import HeldOut
from gistnlp.data._hub import Options, Subwords, from_pretrained, loading, storage_key, subwords_of
from gistnlp.data._indexers import TokenIndexer
from gistnlp.data._paragraphs import ParagraphBatch
from gistnlp.data._reader import DatasetReader
from gistnlp.data._subwords import (
    PretrainedIndexer,
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
    PretrainedTransformerTokenizer,
    Window,
)
from gistnlp.data._text_batch import TextBatch
from gistnlp.data._tokenizers import Tokenizer, WordTokenizer
from gistnlp.data._vocabulary import PADDING_ID, UNKNOWN_ID, Counts, Vocabulary
from gistnlp.data._vocabulary_files import FOLDER, write_vocabulary
from gistnlp.data._vocabulary_kinds import CountedVocabulary
from gistnlp.files import Record, read_json_lines, read_lines, read_table

__all__ = [
    "FOLDER",
    "PADDING_ID",
    "UNKNOWN_ID",
    "Batch",
    "BatchSampler",
    "Batches",
    "BucketBatchSampler",
    "Collate",
    "Column",
    "CountedVocabulary",
    "Counts",
    "DataLoader",
    "Dataset",
    "DatasetReader",
    "Encoding",
    "Field",
    "HeldOut",
    "Interner",
    "Label",
    "Lookup",
    "Numbers",
    "Options",
    "ParagraphBatch",
    "PretrainedIndexer",
    "PretrainedTransformerIndexer",
    "PretrainedTransformerMismatchedIndexer",
    "PretrainedTransformerTokenizer",
    "Record",
    "Segments",
    "Subwords",
    "Tags",
    "Text",
    "TextBatch",
    "TextList",
    "TokenIndexer",
    "Tokenizer",
    "Vocabulary",
    "Window",
    "WordTokenizer",
    "from_pretrained",
    "loading",
    "read_dataset",
    "read_json_lines",
    "read_lines",
    "read_table",
    "storage_key",
    "subwords_of",
    "write_vocabulary",
]
