"""The parts that models are made of."""

from gistnlp.modules import _dialogue, _lstm_decoder, _pretrained, _surface_features, _transformer  # noqa: F401
from gistnlp.modules._activations import Activation
from gistnlp.modules._applicators import (
    InitializerApplicator,
    Named,
    Regularizer,
    RegularizerApplicator,
    warn_of_unused,
)
from gistnlp.modules._attention import Attention, MultiHeadAttention
from gistnlp.modules._backbones import gather_rows, load_network, read_in_windows, window_of
from gistnlp.modules._decoder import Decoded, Decoder, State
from gistnlp.modules._dropout import Dropout, Rate
from gistnlp.modules._embedders import Embedding, TextFieldEmbedder, TokenEmbedder, indexed
from gistnlp.modules._encoders import Memory, RecurrentEncoder, Seq2SeqEncoder
from gistnlp.modules._feedforward import FeedForward
from gistnlp.modules._gist_blend import GistBlend, GistSource
from gistnlp.modules._initializers import Initializer, fresh_modules
from gistnlp.modules._linear import Linear, linear
from gistnlp.modules._masks import NEVER
from gistnlp.modules._names import named_parameters
from gistnlp.modules._output_head import OutputHead
from gistnlp.modules._poolers import Seq2VecEncoder
from gistnlp.modules._static import in_round_shape, is_static
from gistnlp.modules._vectors import read_any_vectors

__all__ = [
    "NEVER",
    "Activation",
    "Attention",
    "Decoded",
    "Decoder",
    "Dropout",
    "Embedding",
    "FeedForward",
    "GistBlend",
    "GistSource",
    "Initializer",
    "InitializerApplicator",
    "Linear",
    "Memory",
    "MultiHeadAttention",
    "Named",
    "OutputHead",
    "Rate",
    "RecurrentEncoder",
    "Regularizer",
    "RegularizerApplicator",
    "Seq2SeqEncoder",
    "Seq2VecEncoder",
    "State",
    "TextFieldEmbedder",
    "TokenEmbedder",
    "fresh_modules",
    "gather_rows",
    "in_round_shape",
    "indexed",
    "is_static",
    "linear",
    "load_network",
    "named_parameters",
    "read_any_vectors",
    "read_in_windows",
    "warn_of_unused",
    "window_of",
]
