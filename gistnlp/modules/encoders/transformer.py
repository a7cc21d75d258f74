"""The transformer's encoder."""

from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.errors import DataError
from gistnlp.modules.encoders.encoder import Seq2SeqEncoder
from gistnlp.modules.masks import Layout
from gistnlp.modules.transformer import TransformerStack, add_positions


@Seq2SeqEncoder.register("pytorch_transformer")
class TransformerEncoder(TransformerStack, Seq2SeqEncoder):
    """Layers of self-attention and feed-forward networks.

    Args:
        positional_encoding: `sinusoidal` adds each position's sinusoids to the input, and `embedding` a learned
            vector.
        positional_embedding_size: How many positions have a learned vector. A longer text is refused.
        input_scale: Multiplies the input before positions are added, which sets their relative weight.
    """

    def __init__(
        self,
        positional_encoding: Literal["sinusoidal", "embedding"] | None = None,
        positional_embedding_size: PositiveInt = 512,
        input_scale: PositiveFloat = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sinusoidal = positional_encoding == "sinusoidal"
        learned = positional_encoding == "embedding"
        self.positions = nn.Embedding(positional_embedding_size, self.output_dim) if learned else None
        self.input_scale = input_scale

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        layout = Layout(mask.shape, mask)
        inputs = inputs * self.input_scale
        if self.positions:
            if mask.size(1) > self.positions.num_embeddings:
                raise DataError(
                    f"A text has {mask.size(1)} tokens, but positional_embedding_size is "
                    f"{self.positions.num_embeddings}. Set the reader's max_sequence_length."
                )
            inputs = inputs + self.positions.weight[: mask.size(1)]
        states = layout.flatten(add_positions(inputs) if self.sinusoidal else inputs)
        for layer in self.stack:
            states = layer.transform(layer.attend_self(states, layout, mask[:, None, None])[0])
        states = layout.pad(self.final_norm(states))
        return states if mask.is_cpu else states * mask[..., None]
