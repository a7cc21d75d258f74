"""The parts that models are made of."""

from gistnlp.modules import _dialogue, _lstm_decoder, _pretrained, _surface_features, _transformer  # noqa: F401
from gistnlp.modules._activations import Activation
from gistnlp.modules._applicators import (
    InitializerApplicator,
    NamedParameters,
    Regularizer,
    RegularizerApplicator,
    warn_of_unused_patterns,
)
from gistnlp.modules._attention import Attention, MultiHeadAttention
from gistnlp.modules._decoder import Decoded, Decoder, DecoderState
from gistnlp.modules._dropout import Dropout, Rate
from gistnlp.modules._embedders import Embedding, TextFieldEmbedder, TokenEmbedder
from gistnlp.modules._encoders import Memory, RecurrentEncoder, Seq2SeqEncoder
from gistnlp.modules._feedforward import FeedForward
from gistnlp.modules._gist_blend import GistBlend, GistSource
from gistnlp.modules._initializers import Initializer, fresh_modules
from gistnlp.modules._linear import Linear, linear
from gistnlp.modules._masks import NEVER, mask_value, masked
from gistnlp.modules._names import named_parameters
from gistnlp.modules._output_head import OutputHead
from gistnlp.modules._poolers import Seq2VecEncoder
from gistnlp.modules._static import in_round_shape, is_static
from gistnlp.modules._surface_features import ExportedText, SurfaceFeatures

__all__ = [
    "NEVER",
    "Activation",
    "Attention",
    "Decoded",
    "Decoder",
    "DecoderState",
    "Dropout",
    "Embedding",
    "ExportedText",
    "FeedForward",
    "GistBlend",
    "GistSource",
    "Initializer",
    "InitializerApplicator",
    "Linear",
    "Memory",
    "MultiHeadAttention",
    "NamedParameters",
    "OutputHead",
    "Rate",
    "RecurrentEncoder",
    "Regularizer",
    "RegularizerApplicator",
    "Seq2SeqEncoder",
    "Seq2VecEncoder",
    "SurfaceFeatures",
    "TextFieldEmbedder",
    "TokenEmbedder",
    "fresh_modules",
    "in_round_shape",
    "is_static",
    "linear",
    "mask_value",
    "masked",
    "named_parameters",
    "warn_of_unused_patterns",
]
