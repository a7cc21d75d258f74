"""What every style transfer model does: choose the target style, search for the text, and score it."""

from collections.abc import Callable
from typing import Any

import torch
from overrides import override
from torch import Tensor

from gistnlp.data import UNKNOWN_ID, Label, Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError, suggest
from gistnlp.generation import BeamSearch, SearchState
from gistnlp.language import detokenize
from gistnlp.model import Model
from gistnlp.models.style.evaluators import StyleEvaluators, Transfer
from gistnlp.models.style.words import BOUNDARY, WordSoftmax

Advance = Callable[[Tensor, SearchState], tuple[Tensor, SearchState]]
"""From each row's last word and a decoder's state, to the decoder's output and its next state."""


class StyleTransfer(Model):
    """Rewrites a text in another style. By default, a decoder writes it from the `codes` that `forward` gives.

    Args:
        beam_search: How text is generated. By default greedily, for at most 200 tokens.
        target_label: The style to write in. By default the other one, or of several, the next by name.
        evaluators: What judges the transfers.
    """

    head: WordSoftmax

    def __init__(
        self,
        vocab: Vocabulary,
        beam_search: BeamSearch | None = None,
        target_label: str | int | None = None,
        evaluators: StyleEvaluators | None = None,
    ) -> None:
        super().__init__(vocab)
        self.styles = vocab.get_tokens("labels")
        if len(self.styles) < 2:
            raise ConfigurationError(
                f"transfer needs texts of two styles or more, and every training text has the label {self.styles}. "
                "For files of one style each, name a folder that holds them all."
            )
        names = sorted(self.styles)
        self.targets = dict(zip(names, names[1:] + names[:1], strict=True))
        if target_label is not None:
            target = Label.normalize(target_label)
            if (target := {Label.normalize(name): name for name in names}.get(target, target)) not in names:
                raise ConfigurationError(f"target_label: there is no style {target!r}. {suggest(target, names)}")
            self.targets = dict.fromkeys(names, target)
        self.beam_search = beam_search or BeamSearch(beam_size=1, max_steps=200)
        self.evaluators = evaluators or StyleEvaluators()
        self._latest: tuple[TextBatch, list[Tensor]] | None = None

    def _start(self, codes: Tensor, style: int) -> tuple[SearchState, Advance]:
        """The first state of the decoder that writes `codes` in a style, and its step."""
        raise NotImplementedError

    def _remember(self, tokens: TextBatch, *tensors: Tensor) -> None:
        """Keep what the autoencoder made of a batch, so that its adversaries need not run it again."""
        self._latest = (tokens, [tensor.detach() for tensor in tensors])

    def _recall(self, tokens: TextBatch, count: int, compute: Callable[[], object]) -> list[Tensor]:
        """At least `count` tensors that were remembered for this batch, if need be by calling `compute`."""
        if not self._latest or self._latest[0] is not tokens or len(self._latest[1]) < count:
            with torch.no_grad():
                compute()
        assert self._latest
        return self._latest[1]

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        targets = [self.targets[self.styles[index]] for index in batch["label"].tolist()]
        predictions: list[Record] = [{"text": "", "label": target} for target in targets]
        written = (batch["tokens"].words[:, 0] > 0).tolist()  # Nothing is made up for an empty text.
        for index, style in enumerate(self.styles):
            if rows := [row for row, target in enumerate(targets) if target == style and written[row]]:
                for row, text in zip(rows, self._write(outputs["codes"][rows], index), strict=True):
                    predictions[row]["text"] = text
        return predictions

    def _write(self, codes: Tensor, style: int) -> list[str]:
        first_state, advance = self._start(codes, style)

        def step(words: Tensor, state: SearchState) -> tuple[Tensor, SearchState]:
            output, state = advance(words, state)
            log_probs = self.head.log_probs(output)
            log_probs[:, UNKNOWN_ID] = -torch.inf
            return log_probs, state

        start = torch.full([len(codes)], BOUNDARY, device=codes.device)
        results = self.beam_search.search(start, first_state, step, BOUNDARY)
        return [detokenize(list(map(self.vocab.get_token_from_index, found[0].tokens))) for found in results]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return self.evaluators.score(list(map(Transfer.of, records, predictions)))

    @override
    def slow_score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return self.evaluators.slow_score(list(map(Transfer.of, records, predictions)))
