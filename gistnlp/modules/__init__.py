"""The parts that models are made of. Importing this package registers them."""

from gistnlp.modules.activations import Activation
from gistnlp.modules.attention import multi_head, similarities  # noqa: F401
from gistnlp.modules.attention.attention import Attention, MatrixDim, VectorDim
from gistnlp.modules.decoders.decoder import Decoded, Decoder, DecoderState
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.embedders import pretrained, surface_features  # noqa: F401
from gistnlp.modules.embedders.embedder import Embedding, TextFieldEmbedder, TokenEmbedder
from gistnlp.modules.encoders import dialogue, transformer  # noqa: F401
from gistnlp.modules.encoders.encoder import Memory, Seq2SeqEncoder
from gistnlp.modules.encoders.poolers import Seq2VecEncoder
from gistnlp.modules.feedforward import FeedForward
from gistnlp.modules.gist_blend import GistBlend, GistSource
from gistnlp.modules.heads.output_head import OutputHead
from gistnlp.modules.masks import mask_value, masked
from gistnlp.modules.onednn import Linear
from gistnlp.modules.parameters.applicators import Regularizer
from gistnlp.modules.parameters.initializers import Initializer

__all__ = [
    "Activation",
    "Attention",
    "Decoded",
    "Decoder",
    "DecoderState",
    "Dropout",
    "Embedding",
    "FeedForward",
    "GistBlend",
    "GistSource",
    "Initializer",
    "Linear",
    "MatrixDim",
    "Memory",
    "OutputHead",
    "Rate",
    "Regularizer",
    "Seq2SeqEncoder",
    "Seq2VecEncoder",
    "TextFieldEmbedder",
    "TokenEmbedder",
    "VectorDim",
    "mask_value",
    "masked",
]
