"""The attentional LSTM decoder, in See et al.'s (2017) and OpenNMT's variants."""

from typing import Any, Literal

import torch
from overrides import override
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim, Lazy
from gistnlp.errors import ConfigurationError
from gistnlp.modules.attention.attention import Attention, Prepared
from gistnlp.modules.attention.similarities import AdditiveAttention
from gistnlp.modules.decoders.decoder import Decoded, Decoder, DecoderState, MemoryDim
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.encoder import Memory
from gistnlp.modules.masks import masked
from gistnlp.modules.onednn import Linear, lstm_step


@Decoder.register("lstm")
class LstmDecoder(Decoder):
    """An LSTM that attends to the source at each step. It starts from the encoder's final state.

    Args:
        input_dim: The width of the target embeddings.
        memory_dim: The width of the encoder's states.
        hidden_size: The width of the LSTM's state.
        attention: How the state is compared with the source.
        num_layers: How many layers are stacked.
        dropout: Dropout between layers and on the output.
        input_feeding: What is fed to each step with the word: the previous `output` (OpenNMT), the previous `context`
            (See et al., whose attention also sees the cell state), or `none`, which is fastest.
        output_dim: The width of the output. By default, `hidden_size`.
        coverage: Use See et al.'s coverage, which penalises attending to a position again. It needs `additive`
            attention.
        coverage_weight: The weight of that penalty in the training loss.
    """

    def __init__(
        self,
        input_dim: InputDim,
        memory_dim: MemoryDim,
        hidden_size: PositiveInt,
        attention: Lazy[Attention],
        num_layers: PositiveInt = 1,
        dropout: Rate = 0.0,
        input_feeding: Literal["output", "context", "none"] = "output",
        output_dim: PositiveInt | None = None,
        coverage: bool = False,
        coverage_weight: NonNegativeFloat = 1.0,
    ) -> None:
        super().__init__()
        self.feeding = input_feeding
        self.num_layers = num_layers
        self.output_dim = output_dim or hidden_size
        self._fed_dim = {"output": self.output_dim, "context": memory_dim, "none": 0}[input_feeding]
        query_dim = 2 * hidden_size if input_feeding == "context" else hidden_size
        self._gate_dim = self.output_dim if input_feeding == "output" else query_dim + memory_dim + input_dim
        self.bridge = Linear(memory_dim, 2 * num_layers * hidden_size)
        self.merge = Linear(input_dim + memory_dim, input_dim) if input_feeding == "context" else nn.Identity()
        first = input_dim + self.output_dim if input_feeding == "output" else input_dim
        self.lstms = [
            nn.LSTM(width, hidden_size, batch_first=True) for width in [first] + [hidden_size] * (num_layers - 1)
        ]
        self.layers = nn.ModuleList(self.lstms)
        self.attention = attention.construct(vector_dim=query_dim, matrix_dim=memory_dim)
        self.output = Linear(hidden_size + memory_dim, self.output_dim)
        self.dropout = Dropout(dropout)
        self.coverage_weight = coverage_weight
        self.coverage_vector = None
        if coverage:
            if not isinstance(self.attention, AdditiveAttention):
                raise ConfigurationError("coverage needs `additive` attention.")
            self.coverage_vector = nn.Parameter(torch.zeros(self.attention.hidden_dim))

    @override
    def get_gate_dim(self) -> int:
        return self._gate_dim

    @override
    def start(self, memory: Memory) -> tuple[Any, DecoderState]:
        names = [f"{part}{depth}" for depth in range(self.num_layers) for part in ("hidden", "cell")]
        state = dict(zip(names, self.bridge(memory.final).relu().chunk(len(names), -1), strict=True))
        state["fed"] = memory.final.new_zeros(len(memory.final), 1, self._fed_dim)
        if self.coverage_vector is not None:
            state["coverage"] = memory.final.new_zeros(len(memory.final), 1, memory.mask.size(1))
        return self.attention.prepare(memory.states, memory.mask), state

    @override
    def narrow(self, source: Any, rows: Tensor) -> Any:
        return source.select(rows)

    def forward(
        self, inputs: Tensor, source: Any, state: DecoderState, mask: Tensor | None = None
    ) -> tuple[Decoded, DecoderState]:
        state = dict(state)
        # No step depends on an earlier step's attention, so all run at once.
        if self.feeding == "none" and "coverage" not in state:
            return self._read(inputs, source, state), state
        steps = [self._read(step, source, state) for step in inputs.split(1, dim=1)]
        parts = zip(*((step.features, step.gate_features, step.attention) for step in steps), strict=True)
        features, gate_features, attention = (torch.cat(part, 1) for part in parts)
        penalties = [step.penalty for step in steps if step.penalty is not None]
        return Decoded(features, gate_features, attention, torch.cat(penalties, 1) if penalties else None), state

    def _read(self, inputs: Tensor, source: Prepared, state: DecoderState) -> Decoded:
        """Decode steps that do not depend on each other's attention, and update `state`."""
        if self.feeding != "none":
            inputs = self.merge(torch.cat([inputs, state["fed"]], -1))
        hidden = self._recur(inputs, state)
        query = hidden
        if self.feeding == "context":
            query = torch.cat([state[f"cell{self.num_layers - 1}"][:, None], hidden], -1)
        context, logits, penalty = self._attend(query, source, state)
        features = self.dropout(self.output(torch.cat([hidden, context], -1)))
        if self.feeding != "none":
            state["fed"] = features if self.feeding == "output" else context
        gate_features = features if self.feeding == "output" else torch.cat([query, context, inputs], -1)
        return Decoded(features, gate_features, logits, penalty)

    def _recur(self, inputs: Tensor, state: DecoderState) -> Tensor:
        for depth, lstm in enumerate(self.lstms):
            hidden, cell = state[f"hidden{depth}"], state[f"cell{depth}"]
            inputs = self.dropout(inputs) if depth else inputs
            if inputs.size(1) == 1:  # The fused kernel's set-up costs more than one step does.
                hidden, cell = lstm_step(inputs[:, 0], hidden, cell, lstm)
                inputs = hidden[:, None]
            else:
                inputs, ((hidden,), (cell,)) = lstm(inputs, (hidden[None].contiguous(), cell[None].contiguous()))
            state[f"hidden{depth}"], state[f"cell{depth}"] = hidden, cell
        return inputs

    def _attend(self, query: Tensor, source: Prepared, state: DecoderState) -> tuple[Tensor, Tensor, Tensor | None]:
        hypotheses, steps, width = query.shape
        sources, length = source.mask.shape
        query = query.reshape(sources, -1, width)  # (sources, hypotheses of each * steps, width)
        penalty = None
        if self.coverage_vector is None or "coverage" not in state:
            context, logits = self.attention.attend(query, source)
        else:
            assert isinstance(self.attention, AdditiveAttention)
            covered = state["coverage"].view(sources, -1, length)
            logits = self.attention.score_shifted(query, source.keys, covered[..., None] * self.coverage_vector)
            logits = masked(logits, source.allowed)
            weights = logits.softmax(-1)
            context = weights @ source.values
            penalty = self.coverage_weight * torch.minimum(weights, covered).sum(-1).view(hypotheses, 1)
            state["coverage"] = (covered + weights).view(hypotheses, 1, length)
        return context.view(hypotheses, steps, -1), logits.view(hypotheses, steps, length), penalty
