"""From a decoder's states to words: generating, or copying from the source."""

from typing import Annotated, Any

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import FromParent, InputDim, Registrable
from gistnlp.data import UNKNOWN_ID
from gistnlp.errors import ConfigurationError
from gistnlp.modules.decoders.decoder import Decoded
from gistnlp.modules.dropout import Rate
from gistnlp.modules.embedders.embedder import Embedding
from gistnlp.modules.heads.repetition import RepetitionBias
from gistnlp.modules.masks import Layout, masked
from gistnlp.modules.onednn import Linear

_MAX_GATE_LOGIT = 50.0  # Keeps both sides of the mixture possible, and so the loss finite.
_MIN_TOTAL = 1e-6  # Rounding may leave no probability for the words that have not been written.


class OutputHead(nn.Module, Registrable):
    """The pointer-generator's mixture (Dial2Desc's equations 16 to 19), in float32.

    Ids past the vocabulary's size stand for source words that are not in it. A subclass overrides `word_logits` to
    change how words are generated, or `gate_logits` to change when they are copied.

    Args:
        input_dim: The width of the decoder's output.
        gate_dim: The width of the copy gate's input.
        embedding: The target embeddings.
        copy: Mix in the attention over the source, so that its words can be copied.
        tie_embeddings: Use the target embeddings as the output projection's weights.
        label_smoothing: The weight in the training loss of a uniform target over the vocabulary.
        repetition_dim: The width of a small network that learns how much less likely a word is once it has been
            written. By default there is none, as in the paper.
    """

    default_implementation = "pointer_generator"

    def __init__(
        self,
        input_dim: InputDim,
        gate_dim: Annotated[int, FromParent("gate_dim")],
        embedding: Annotated[Embedding, FromParent("embedding")],
        copy: bool = True,
        tie_embeddings: bool = False,
        label_smoothing: Rate = 0.0,
        repetition_dim: PositiveInt | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size, width = embedding.weight.shape
        self.words = Linear(input_dim, self.vocab_size)
        if tie_embeddings:
            if width != input_dim:
                raise ConfigurationError(
                    f"tie_embeddings needs equal widths, but the embeddings have {width} and the decoder {input_dim}."
                )
            self.words.weight = embedding.weight
        self.gate = Linear(gate_dim, 1) if copy else None
        self.label_smoothing = label_smoothing
        self.repetition = RepetitionBias(input_dim, repetition_dim) if repetition_dim else None

    def word_logits(self, features: Tensor) -> Tensor:
        """(positions, vocabulary): the logits of the word to generate, from features of (positions, input_dim)."""
        return self.words(features)

    def gate_logits(self, gate_features: Tensor) -> Tensor:
        """The log-odds of generating rather than copying (equation 17)."""
        assert self.gate
        logits = self.gate(gate_features)[..., 0].float()
        return logits.clamp(-_MAX_GATE_LOGIT, _MAX_GATE_LOGIT)

    def losses(self, decoded: Decoded, source: Tensor, targets: Tensor, mask: Tensor, plain: bool = False) -> Tensor:
        """The loss at each real target position. On a GPU, padded positions are included with a loss of 0.

        The mixture is computed only at the target's words. A `plain` loss has no smoothing and no penalty.
        """
        layout = Layout(mask.shape, mask)
        generated = self.word_logits(layout.flatten(decoded.features)).float().log_softmax(-1)  # Equation 16.
        copyable = (source[:, None, :] == targets[:, :, None]).any(-1) if self.gate else False
        # A word outside the vocabulary must be copied. If it cannot be, it is generated as the unknown word.
        targets = targets.where((targets < self.vocab_size) | copyable, UNKNOWN_ID)

        def log_probs_of(words: Tensor) -> Tensor:
            """(positions, n), for words of (batch, steps, n)."""
            flat = layout.flatten(words)
            log_probs = masked(generated.gather(1, self._known(flat)), flat < self.vocab_size)
            if not self.gate:
                return log_probs
            matches = layout.flatten(source[:, None, None, :] == words[..., None])  # (positions, n, source length)
            attention = layout.flatten(decoded.attention).float().log_softmax(-1)
            copied = masked(attention[:, None].expand_as(matches), matches).logsumexp(-1)
            gate = self.gate_logits(layout.flatten(decoded.gate_features))[:, None]
            log_sigmoid = nn.functional.logsigmoid
            return torch.logaddexp(log_sigmoid(gate) + log_probs, log_sigmoid(-gate) + copied)  # Equation 18.

        losses = -log_probs_of(targets[..., None])[:, 0]  # Equation 19.
        if self.repetition:
            # Only the written words' probabilities change, so the new total follows from theirs alone.
            written = targets[:, :-1]
            same = (written[:, :, None] == targets[:, None, :]).float()  # (batch, written, steps)
            scores = self._repetition_scores(decoded.features, written)  # (batch, steps, written)
            own = (scores * same.mT).sum(-1)
            same = same[..., :-1]
            growth = (scores @ same).float().expm1() / same.sum(1, keepdim=True)  # A word's uses share its growth.
            probs = log_probs_of(written[:, None].expand_as(scores)).exp()
            total = 1 + (probs * layout.flatten(growth)).sum(-1)
            losses = losses - layout.flatten(own) + total.clamp(min=_MIN_TOTAL).log()
        if self.training and not plain and self.label_smoothing:
            losses = losses.lerp(-generated.mean(-1), self.label_smoothing)
        if self.training and not plain and decoded.penalty is not None:
            losses = losses + layout.flatten(decoded.penalty)
        return losses if mask.is_cpu else losses.where(mask.flatten(), 0)

    def log_probs(self, decoded: Decoded, source: Tensor, size: int, written: Tensor) -> Tensor:
        """(hypotheses, size): the distribution over the extended vocabulary, after the words of `written`."""
        log_probs = self._mixture(decoded, source, size)
        if not self.repetition:
            return log_probs
        scores = self._repetition_scores(decoded.features[:, -1:], written)[:, 0]
        return log_probs.scatter_add(1, written, scores).log_softmax(-1)

    def _known(self, words: Tensor) -> Tensor:
        return words.where(words < self.vocab_size, UNKNOWN_ID)

    def _repetition_scores(self, features: Tensor, written: Tensor) -> Tensor:
        assert self.repetition
        return self.repetition(features, written, self.words.weight.detach()[self._known(written)])

    def _mixture(self, decoded: Decoded, source: Tensor, size: int) -> Tensor:
        logits = self.word_logits(decoded.features[:, -1]).float()
        if not self.gate:
            return logits.log_softmax(-1)
        gate = self.gate_logits(decoded.gate_features[:, -1])[:, None]
        probs = nn.functional.pad(logits.softmax(-1).mul_(gate.sigmoid()), (0, size - self.vocab_size))
        copied = (decoded.attention[:, -1].float().softmax(-1) * (-gate).sigmoid()).view(
            len(source), -1, source.size(1)
        )
        probs.view(len(source), -1, size).scatter_add_(2, source[:, None].expand_as(copied), copied)
        return probs.log_()


OutputHead.register("pointer_generator")(OutputHead)


@OutputHead.register("mixture_of_softmaxes")
class MixtureOfSoftmaxes(OutputHead):
    """A pointer-generator that generates from a mixture of distributions over the vocabulary (Yang et al. 2018).

    Args:
        num_components: How many distributions are mixed.
    """

    def __init__(self, num_components: PositiveInt = 3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width = self.words.in_features
        self.shares, self.components = Linear(width, num_components), Linear(width, num_components * width)

    @override
    def word_logits(self, features: Tensor) -> Tensor:
        states = self.components(features).tanh().unflatten(-1, (-1, features.size(-1)))
        shares = self.shares(features).float().log_softmax(-1)  # (positions, components)
        return (shares[..., None] + self.words(states).float().log_softmax(-1)).logsumexp(-2)
