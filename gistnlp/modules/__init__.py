"""The parts that models are made of."""

from gistnlp.modules import _dialogue, _lstm_decoder, _pretrained, _surface_features, _transformer  # noqa: F401
from gistnlp.modules._activations import Activation
from gistnlp.modules._applicators import Regularizer
from gistnlp.modules._attention import Attention
from gistnlp.modules._decoder import Decoded, Decoder
from gistnlp.modules._dropout import Dropout
from gistnlp.modules._embedders import Embedding, TextFieldEmbedder, TokenEmbedder
from gistnlp.modules._encoders import Memory, Seq2SeqEncoder
from gistnlp.modules._feedforward import FeedForward
from gistnlp.modules._gist_blend import GistBlend, GistSource
from gistnlp.modules._initializers import Initializer
from gistnlp.modules._poolers import Seq2VecEncoder

__all__ = [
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
    "Memory",
    "Regularizer",
    "Seq2SeqEncoder",
    "Seq2VecEncoder",
    "TextFieldEmbedder",
    "TokenEmbedder",
]
