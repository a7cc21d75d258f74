"""The parts that models are made of."""

from gistnlp.modules import transformer  # noqa: F401
from gistnlp.modules.activations import Activation
from gistnlp.modules.applicators import (
    InitializerApplicator,
    NamedParameters,
    Regularizer,
    RegularizerApplicator,
    warn_of_unused_patterns,
)
from gistnlp.modules.attention.attention import Attention, MultiHeadAttention
from gistnlp.modules.decoders import lstm  # noqa: F401
from gistnlp.modules.decoders.decoder import Decoded, Decoder, DecoderState
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.embedders import (
    pretrained,  # noqa: F401
    surface_features,  # noqa: F401
)
from gistnlp.modules.embedders.embedder import Embedding, TextFieldEmbedder, TokenEmbedder
from gistnlp.modules.embedders.surface_features import ExportedText, SurfaceFeatures
from gistnlp.modules.encoders import dialogue  # noqa: F401
from gistnlp.modules.encoders.encoder import Memory, RecurrentEncoder, Seq2SeqEncoder
from gistnlp.modules.encoders.poolers import Seq2VecEncoder
from gistnlp.modules.feedforward import FeedForward
from gistnlp.modules.gist_blend import GistBlend, GistSource
from gistnlp.modules.heads.output_head import OutputHead
from gistnlp.modules.initializers import Initializer, fresh_modules
from gistnlp.modules.masks import NEVER, mask_value, masked
from gistnlp.modules.names import named_parameters
from gistnlp.modules.onednn import Linear, linear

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
    "linear",
    "mask_value",
    "masked",
    "named_parameters",
    "warn_of_unused_patterns",
]
