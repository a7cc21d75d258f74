"""The base class of decoders."""

from dataclasses import dataclass
from typing import Annotated, Any

from torch import Tensor

from gistnlp.config import FromParent, Registrable
from gistnlp.modules.encoders.encoder import Memory
from gistnlp.modules.sized import SizedModule

MemoryDim = Annotated[int, FromParent("memory_dim")]

DecoderState = dict[str, Tensor]
"""What a decoder carries from one step to the next. Each tensor has a row for each hypothesis."""


@dataclass(frozen=True)
class Decoded:
    """What a decoder gives the output head. Each tensor starts with (hypotheses, steps)."""

    features: Tensor
    """The features from which the distribution over the vocabulary is computed."""
    gate_features: Tensor
    """The features for the gate that chooses between generating and copying."""
    attention: Tensor
    """Masked logits over the source's positions, for copying."""
    penalty: Tensor | None = None
    """Added to each step's training loss."""


class Decoder(SizedModule, Registrable):
    """Reads target words while it attends to a source.

    One `forward` serves teacher forcing (all steps at once) and search (one step at a time). A source
    may have several hypotheses, which are consecutive rows; its own tensors are never repeated for them.
    """

    def get_gate_dim(self) -> int:
        """The width of `Decoded.gate_features`."""
        return self.get_output_dim()

    def start(self, memory: Memory) -> tuple[Any, DecoderState]:
        """The per-source data that is fixed during decoding, and the initial state, with a row for each hypothesis."""
        raise NotImplementedError

    def narrow(self, source: Any, rows: Tensor) -> Any:
        """What `start` gave, for only these of its sources. With this, search spends no time on those that are done."""
        raise NotImplementedError

    def forward(
        self, inputs: Tensor, source: Any, state: DecoderState, mask: Tensor | None = None
    ) -> tuple[Decoded, DecoderState]:
        """Decode inputs of shape (hypotheses, steps, width). Outputs where `mask` is false are arbitrary but finite."""
        raise NotImplementedError
