"""The adversarially regularized autoencoder (Zhao et al. 2018), with the gist blended into its code."""

from typing import Annotated, Any, Literal

import torch
from overrides import override
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.generation import SearchState
from gistnlp.model import Model
from gistnlp.models.style import adversaries
from gistnlp.models.style.transfer import Advance, StyleTransfer
from gistnlp.models.style.words import INDEXER, WordSoftmax, shifted
from gistnlp.modules import Embedding, GistBlend, Seq2SeqEncoder

_NOISE_DIM = 32


@Model.register("arae")
class Arae(StyleTransfer):
    """One encoder, a decoder for each style, and three adversaries that shape the code between them.

    A classifier learns the style from the code, which the encoder learns to hide. A critic tells codes from
    a generator's imitations, and both the encoder and the generator learn to fool it. Each `*_loss` method
    is the `loss` of one of the trainer's phases. In training, `forward` adds up the autoencoder's three.

    Args:
        embedding: The word vectors.
        encoder: Its final state, scaled to length 1, is the code.
        hidden_size: The width of each decoder's LSTM.
        head: Turns any decoder's states into words.
        gist: Blends the encoder's states into the code, by the Gist Detector paper's equation 17.
        share_embeddings: Give the decoders the encoder's word vectors, and not a table each.
        hidden_dim: The width of the two hidden layers of the classifier, the critic and the generator.
        noise: The standard deviation of the noise that training adds to the code that is decoded.
        noise_decay: What the noise is multiplied by at each update.
        code_scale: What the decoders and the classifier multiply the code by.
        confusion: What the encoder wants the classifier to say: `uniform` for every style alike, or as in the
            original, `flipped` for any style but the true one.
        confusion_weight: The weight of the encoder's loss against the classifier.
        critic_weight: The weight of the encoder's loss against the critic.
        gradient_penalty: The weight of the critic's penalty for gradients whose norm is not 1.
        skip_connection: Give the head the code beside each decoder state (Dieng et al. 2019), so that the code can
            favour a text's words without passing through the LSTM.
        skip_weight: What the search multiplies that connection by. Above 1, an output has more of its input's words,
            and is less fluent. Training does not use it.
    """

    noise: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[Seq2SeqEncoder],
        hidden_size: PositiveInt = 128,
        head: Lazy[WordSoftmax] | None = None,
        gist: GistBlend | None = None,
        share_embeddings: bool = False,
        hidden_dim: PositiveInt = 128,
        noise: NonNegativeFloat = 0.1,
        noise_decay: Annotated[float, Field(gt=0, le=1)] = 1.0,
        code_scale: PositiveFloat = 1.0,
        confusion: Literal["uniform", "flipped"] = "uniform",
        confusion_weight: NonNegativeFloat = 1.0,
        critic_weight: NonNegativeFloat = 0.01,
        gradient_penalty: NonNegativeFloat = 0.1,
        skip_connection: bool = False,
        skip_weight: NonNegativeFloat = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if skip_weight != 1 and not skip_connection:
            raise ConfigurationError(f"skip_weight is {skip_weight}, which needs a model with a skip_connection.")
        self.embedding = embedding.construct(vocab=vocab)
        self.encoder = encoder.construct(input_dim=self.embedding.get_output_dim())
        self.gist = gist
        width = self.encoder.get_output_dim()
        tables = (self.embedding if share_embeddings else embedding.construct(vocab=vocab) for _ in self.styles)
        self.decoders = nn.ModuleList(_Decoder(table, width, hidden_size, skip_connection) for table in tables)
        state_dim = hidden_size + width * skip_connection
        self.head = (head or Lazy(WordSoftmax)).construct(input_dim=state_dim, embedding=self.embedding)
        self.classifier = adversaries.perceptron(width, hidden_dim, len(self.styles), nn.ReLU())
        self.critic = adversaries.perceptron(width, hidden_dim, 1, nn.LeakyReLU(0.2))
        self.generator = adversaries.perceptron(_NOISE_DIM, hidden_dim, width, nn.ReLU())
        self.register_buffer("noise", torch.tensor(noise, dtype=torch.float64))
        self.noise_decay, self.code_scale, self.skip_weight = noise_decay, code_scale, skip_weight
        self.confusion, self.confusion_weight, self.critic_weight = confusion, confusion_weight, critic_weight
        self.gradient_penalty = gradient_penalty

    def forward(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        codes = self._encode(tokens)
        outputs = self._reconstruction(codes, tokens, label)
        if self.training:
            distance = self.critic(codes).mean() - self.critic(self._imitations(codes)).mean()
            outputs["loss"] = outputs["loss"] + self._confusion(codes, label) + self.critic_weight * distance
        return outputs | {"codes": codes}

    def reconstruction_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the encoder and the decoders: each text's own style's decoder must write it again."""
        return self._reconstruction(self._encode(tokens), tokens, label)

    def classifier_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the classifier: it must tell a code's style."""
        return {"loss": adversaries.detection(self.classifier(self.code_scale * self._fixed_codes(tokens)), label)}

    def confusion_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the encoder: the classifier must not find a code's style."""
        return {"loss": self._confusion(self._encode(tokens), label)}

    def critic_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the critic: codes must score above imitations, with a gradient of norm 1 between them."""
        codes = self._fixed_codes(tokens)
        with torch.no_grad():
            imitations = self._imitations(codes)
        between = torch.lerp(codes, imitations, torch.rand_like(codes[:, :1])).requires_grad_()
        # The critic scores each row alone, so the gradient of the sum holds each example's own gradient.
        (gradients,) = torch.autograd.grad(self.critic(between).sum(), between, create_graph=True)
        penalty = (gradients.norm(dim=1) - 1).square().mean()
        fake, real = self.critic(torch.stack([imitations, codes])).float().mean((1, 2))
        return {"loss": fake - real + self.gradient_penalty * penalty}

    def generator_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the generator: its imitations must score high."""
        return {"loss": -self.critic(self._imitations(self._fixed_codes(tokens))).float().mean()}

    def prior_loss(self, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        """For the encoder: its codes must score low, as imitations do."""
        return {"loss": self.critic_weight * self.critic(self._encode(tokens)).float().mean()}

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        if not self.gist:
            raise ConfigurationError("This model has no `gist`, so it has no word weights to show.")
        weights = self.gist.explanations(batch["tokens"], self.gist(batch["tokens"]))
        return [record | shown for record, shown in zip(self.decode(outputs, batch), weights, strict=True)]

    def _encode(self, tokens: TextBatch) -> Tensor:
        """(batch, width): codes of length 1."""
        memory = self.encoder.encode(self.embedding.embed(tokens, INDEXER), tokens)
        content = memory.final
        if self.gist:
            content = self.gist.blend_vector(content, memory.states, self.gist(tokens))  # Equation 17.
        codes = nn.functional.normalize(content.float(), dim=1)
        self._remember(tokens, codes)
        return codes

    def _fixed_codes(self, tokens: TextBatch) -> Tensor:
        return self._recall(tokens, 1, lambda: self._encode(tokens))[0]

    def _imitations(self, codes: Tensor) -> Tensor:
        return self.generator(torch.randn(len(codes), _NOISE_DIM, device=codes.device)).float()

    def _reconstruction(self, codes: Tensor, tokens: TextBatch, label: Tensor) -> dict[str, Any]:
        if self.training:
            codes = codes + self.noise * torch.randn_like(codes)
            self.noise = self.noise * self.noise_decay
        inputs, targets, real = shifted(tokens)
        states, words = [], []
        for style in label.unique().tolist():
            rows = label == style
            outputs = self.decoders[style](inputs[rows].T, self.code_scale * codes[rows])[0]  # (steps, rows, width)
            states.append(outputs[real[rows].T])
            words.append(targets[rows].T[real[rows].T])
        losses = self.head.losses(torch.cat(states), torch.cat(words))
        return {"loss": losses.mean(), "loss_weight": len(losses)}

    def _confusion(self, codes: Tensor, label: Tensor) -> Tensor:
        logits = self.classifier(self.code_scale * codes)
        return self.confusion_weight * adversaries.confusion(logits, label, flipped=self.confusion == "flipped")

    @override
    def _start(self, codes: Tensor, style: int) -> tuple[SearchState, Advance]:
        def advance(words: Tensor, state: SearchState) -> tuple[Tensor, SearchState]:
            before = (state["hidden"][None], state["cell"][None]) if "hidden" in state else None
            outputs, (hidden, cell) = self.decoders[style](words[None], state["codes"], before, self.skip_weight)
            return outputs[0], state | {"hidden": hidden[0], "cell": cell[0]}

        return {"codes": self.code_scale * codes}, advance


class _Decoder(nn.Module):
    """An LSTM that starts from zeros, and reads the code beside each word."""

    def __init__(self, embedding: Embedding, code_dim: int, hidden_size: int, skip_connection: bool) -> None:
        super().__init__()
        self.embedding, self.skip_connection = embedding, skip_connection
        self.lstm = nn.LSTM(embedding.get_output_dim() + code_dim, hidden_size)

    def forward(
        self, words: Tensor, codes: Tensor, state: tuple[Tensor, Tensor] | None = None, skip_weight: float = 1.0
    ) -> Any:
        """Reads (steps, batch) words."""
        codes = codes.expand(len(words), -1, -1)
        outputs, state = self.lstm(torch.cat([self.embedding(words), codes], -1), state)
        if self.skip_connection:
            outputs = torch.cat([outputs, skip_weight * codes.to(outputs.dtype)], -1)
        return outputs, state
