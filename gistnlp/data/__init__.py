"""From files to batches: readers, fields, tokenizers, indexers, the vocabulary and batching."""

from gistnlp.data import _subwords, _vocabulary_kinds  # noqa: F401
from gistnlp.data._batching import Batches, BatchSampler, BucketBatchSampler, DataLoader
from gistnlp.data._cache import read_dataset
from gistnlp.data._columns import Column
from gistnlp.data._dataset import Batch, Dataset
from gistnlp.data._embedded import EmbeddedParts
from gistnlp.data._evidence import EvidenceBatch, WindowBatch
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
from gistnlp.data._indexers import TokenIndexer
from gistnlp.data._marks import EVIDENCE_TARGETS_VERSION, Mark, MarkedQuestion
from gistnlp.data._paragraphs import ParagraphBatch
from gistnlp.data._reader import DatasetReader
from gistnlp.data._subwords import (
    PretrainedIndexer,
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
    PretrainedTransformerTokenizer,
)
from gistnlp.data._text_batch import TextBatch
from gistnlp.data._tokenizers import Tokenizer, WordTokenizer
from gistnlp.data._vectors import read_any_vectors, read_vectors, words_with_vectors
from gistnlp.data._vocabulary import PADDING_ID, UNKNOWN_ID, Counts, Vocabulary
from gistnlp.data._vocabulary_files import VOCABULARY_FOLDER
from gistnlp.data._vocabulary_kinds import CountedVocabulary
from gistnlp.files import Record, read_json_lines, read_lines, read_table

__all__ = [
    "EVIDENCE_TARGETS_VERSION",
    "PADDING_ID",
    "UNKNOWN_ID",
    "VOCABULARY_FOLDER",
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
    "EmbeddedParts",
    "Encoding",
    "EvidenceBatch",
    "Field",
    "HeldOut",
    "Interner",
    "Label",
    "Lookup",
    "Mark",
    "MarkedQuestion",
    "Numbers",
    "ParagraphBatch",
    "PretrainedIndexer",
    "PretrainedTransformerIndexer",
    "PretrainedTransformerMismatchedIndexer",
    "PretrainedTransformerTokenizer",
    "Record",
    "Segments",
    "Tags",
    "Text",
    "TextBatch",
    "TextList",
    "TokenIndexer",
    "Tokenizer",
    "Vocabulary",
    "WindowBatch",
    "WordTokenizer",
    "read_any_vectors",
    "read_dataset",
    "read_json_lines",
    "read_lines",
    "read_table",
    "read_vectors",
    "words_with_vectors",
]
