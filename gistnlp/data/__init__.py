"""From files to batches: readers, fields, tokenizers, indexers, the vocabulary and batching."""

from gistnlp.data.batching import Batches, BatchSampler, BucketBatchSampler, DataLoader
from gistnlp.data.cache import read_dataset
from gistnlp.data.columns import Column
from gistnlp.data.dataset import Batch, Dataset
from gistnlp.data.embedded import EmbeddedParts
from gistnlp.data.fields.evidence import EvidenceBatch, WindowBatch
from gistnlp.data.fields.field import (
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
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.data.fields.text_batch import TextBatch
from gistnlp.data.held_out import HeldOut
from gistnlp.data.indexers.indexer import TokenIndexer
from gistnlp.data.marked_question import EVIDENCE_TARGETS_VERSION, Mark, MarkedQuestion
from gistnlp.data.reader import DatasetReader
from gistnlp.data.tokenizers import subwords  # noqa: F401
from gistnlp.data.tokenizers.subwords import (
    PretrainedIndexer,
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
    PretrainedTransformerTokenizer,
)
from gistnlp.data.tokenizers.tokenizer import Tokenizer, WordTokenizer
from gistnlp.data.vocabulary import kinds  # noqa: F401
from gistnlp.data.vocabulary.files import VOCABULARY_FOLDER
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from gistnlp.data.vocabulary.vectors import read_any_vectors, read_vectors, words_with_vectors
from gistnlp.data.vocabulary.vocabulary import PADDING_ID, UNKNOWN_ID, Counts, Vocabulary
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
