"""The cross-aligned autoencoder (Shen et al. 2017)."""

from typing import Any

import torch
from overrides import override
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import softplus

from gistnlp.config import Lazy
from gistnlp.data import TextBatch, Vocabulary
from gistnlp.generation import SearchState
from gistnlp.model import Model
from gistnlp.models.style import adversaries
from gistnlp.models.style.transfer import Advance, StyleTransfer
from gistnlp.models.style.words import BOUNDARY, INDEXER, WordSoftmax, shifted
from gistnlp.modules import Dropout, Embedding, Rate, Seq2VecEncoder


@Model.register("cross_aligned")
class CrossAligned(StyleTransfer):
    """An autoencoder whose transfers must pass for real texts of their new style.

    Each style has a discriminator, which reads the decoder's states: those of real texts of that style, and
    those of texts that are transferred into it. Train it in two phases: `forward` for the autoencoder, and
    `discriminator_loss` for the discriminators. With a `confusion_weight`, add a phase of `classifier_loss`.

    Args:
        embedding: The word vectors.
        discriminator: Pools the decoder's states. Each style gets one.
        hidden_size: The width of the code, which is the part of each GRU's state that holds the content.
        style_dim: The width of the other part, which starts as the style's vector.
        head: Turns the decoder's states into words.
        dropout: Dropout on the GRUs' inputs, the decoder's outputs and the discriminators' features.
        shuffle_distance: Training moves each word that the encoder reads by at most this many places.
        noise: The standard deviation of noise that training adds to the code. The original has none.
        temperature: That of the Gumbel-softmax samples, which a transfer reads in place of words.
        adversarial_weight: The weight of the loss against the discriminators, beside that of a whole text.
        max_discriminator_loss: That loss counts only while each discriminator's own loss is below this.
        confusion_weight: Also align the codes themselves, as the paper's aligned autoencoder does. This is the
            weight of the loss against a classifier of their style, beside that of one token.
    """

    discriminator_losses: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        discriminator: Lazy[Seq2VecEncoder],
        hidden_size: PositiveInt = 500,
        style_dim: PositiveInt = 200,
        head: Lazy[WordSoftmax] | None = None,
        dropout: Rate = 0.5,
        shuffle_distance: NonNegativeFloat = 3,
        noise: NonNegativeFloat = 0.0,
        temperature: PositiveFloat = 0.1,
        adversarial_weight: NonNegativeFloat = 1.0,
        max_discriminator_loss: PositiveFloat = 1.2,
        confusion_weight: NonNegativeFloat = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        width = style_dim + hidden_size
        self.embedding = embedding.construct(vocab=vocab)
        self.encoder_styles, self.decoder_styles = (nn.Embedding(len(self.styles), style_dim) for _ in range(2))
        for styles in (self.encoder_styles, self.decoder_styles):
            nn.init.uniform_(styles.weight, -1, 1)  # The range of a GRU's state.
        self.encoder, self.decoder = (nn.GRUCell(self.embedding.get_output_dim(), width) for _ in range(2))
        for cell in (self.encoder, self.decoder):
            nn.init.ones_(cell.bias_hh[: 2 * width])  # Open gates, as in TensorFlow: the first state must last.
        self.head = (head or Lazy(WordSoftmax)).construct(input_dim=width, embedding=self.embedding)
        self.dropout = Dropout(dropout)
        self.discriminators = nn.ModuleList(
            _Discriminator(discriminator.construct(input_dim=width), dropout) for _ in self.styles
        )
        self.register_buffer("discriminator_losses", torch.zeros(len(self.styles)))
        self.hidden_size, self.shuffle_distance, self.temperature = hidden_size, shuffle_distance, temperature
        self.noise, self.confusion_weight = noise, confusion_weight
        if confusion_weight:
            self.classifier = adversaries.perceptron(hidden_size, 128, len(self.styles), nn.ReLU())
        self.adversarial_weight, self.max_discriminator_loss = adversarial_weight, max_discriminator_loss

    def forward(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the autoencoder: it must write each text again, and in training, its transfers must pass for real."""
        outputs = self.reconstruction_loss(tokens, label)
        if not self.training:
            return outputs
        mask = nn.functional.pad(tokens.words > 0, (2, 0), value=True)  # With the first state and the start symbol's.
        others = (label + torch.randint_like(label, 1, len(self.styles))) % len(self.styles)
        transfers = self._roll_out(self._first_state(outputs["codes"], others), mask.size(1) - 1)
        self._remember(tokens, outputs["clean"], outputs["states"], transfers, mask, others)
        fooling = sum(softplus(-logits).mean() for logits in self._judge(transfers, mask, others).values())
        weight = self.adversarial_weight * (self.discriminator_losses < self.max_discriminator_loss).all()
        # The paper's losses are for each text. This one is for each token, as in other models.
        parts = {"reconstruction_loss": outputs["loss"], "fooling_loss": fooling}
        return outputs | parts | {"loss": outputs["loss"] + weight * fooling * len(label) / outputs["loss_weight"]}

    def reconstruction_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the autoencoder alone. A stage of this makes no roll-outs, so it is a quick start."""
        clean = self._encode(tokens, label)
        codes = clean + self.noise * torch.randn_like(clean) if self.training else clean
        self._remember(tokens, clean)
        inputs, targets, real = shifted(tokens)
        states = _unroll(self.decoder, self.dropout(self.embedding(inputs)), self._first_state(codes, label))
        losses = self.head.losses(self.dropout(states[:, 1:][real]), targets[real])
        loss = losses.mean()
        if self.training and self.confusion_weight:
            loss = loss + self.confusion_weight * adversaries.confusion(self.classifier(clean), label)
        return {"loss": loss, "loss_weight": len(losses), "clean": clean, "codes": codes, "states": states}

    def classifier_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the classifier: it must tell a code's style."""
        codes = self._recall(tokens, 1, lambda: self.reconstruction_loss(tokens, label))[0]
        return {"loss": adversaries.detection(self.classifier(codes), label)}

    def discriminator_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the discriminators: each must tell real texts of its style from transfers into it."""
        _, states, transfers, mask, others = self._recall(tokens, 5, lambda: self(tokens, label))
        real, fake = self._judge(states, mask, label), self._judge(transfers, mask, others)
        loss = sum(softplus(logits).mean() for logits in [*(-logits for logits in real.values()), *fake.values()])
        with torch.no_grad():
            for style in real.keys() & fake.keys():
                self.discriminator_losses[style] = softplus(-real[style]).mean() + softplus(fake[style]).mean()
        return {"loss": loss / len(self.styles)}

    def _encode(self, tokens: TextBatch, label: Tensor) -> Tensor:
        """(batch, hidden_size): the content part of the state, once the text has been read backwards."""
        vectors = self.dropout(self.embedding.embed(tokens, INDEXER))
        places = torch.arange(vectors.size(1), device=vectors.device).expand_as(tokens.mask).float()
        if self.training:
            places = places + (self.shuffle_distance + 1) * torch.rand_like(places)
        order = places.masked_fill(~tokens.mask, -1).argsort(1, descending=True)  # Padding stays last.
        rows = torch.arange(len(label), device=label.device)
        start = nn.functional.pad(self.encoder_styles(label), (0, self.hidden_size))
        states = _unroll(self.encoder, vectors[rows[:, None], order], start)
        return states[rows, tokens.mask.sum(1), -self.hidden_size :]

    def _first_state(self, codes: Tensor, styles: Tensor) -> Tensor:
        return torch.cat([self.decoder_styles(styles), codes], 1)

    def _roll_out(self, state: Tensor, steps: int) -> Tensor:
        """(batch, steps + 1, width): the decoder's states as it reads its own soft samples."""
        vectors = self.embedding(torch.arange(len(self.embedding.weight), device=state.device))
        sample = self.head.sampler(vectors, self.temperature)
        states = [state]
        for step in range(steps):
            inputs = sample(self.dropout(states[-1])) if step else vectors[BOUNDARY].expand(len(state), -1)
            states.append(self.decoder(self.dropout(inputs), states[-1]))
        return torch.stack(states, 1)

    def _judge(self, states: Tensor, mask: Tensor, styles: Tensor) -> dict[int, Tensor]:
        """For each style of the batch, its discriminator's logits for the rows that claim that style."""
        return {
            style: self.discriminators[style](states[styles == style], mask[styles == style])
            for style in styles.unique().tolist()
        }

    @override
    def _start(self, codes: Tensor, style: int) -> tuple[SearchState, Advance]:
        def advance(words: Tensor, state: SearchState) -> tuple[Tensor, SearchState]:
            hidden = self.decoder(self.embedding(words), state["hidden"])
            return hidden, {"hidden": hidden}

        return {"hidden": self._first_state(codes, torch.full([len(codes)], style, device=codes.device))}, advance


class _Discriminator(nn.Module):
    """Gives the logit that a sequence of states is a real text's."""

    def __init__(self, pooler: Seq2VecEncoder, dropout: float) -> None:
        super().__init__()
        self.pooler = pooler
        self.output = nn.Sequential(Dropout(dropout), nn.Linear(pooler.get_output_dim(), 1))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.pooler(states, mask))[:, 0].float()


def _unroll(cell: nn.GRUCell, inputs: Tensor, state: Tensor) -> Tensor:
    """(batch, steps + 1, width): the first state, and the one after each of (batch, steps, width) inputs."""
    states = [state]
    for step in inputs.unbind(1):
        states.append(cell(step, states[-1]))
    return torch.stack(states, 1)
