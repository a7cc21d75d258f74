"""Style transfer by editing: mark the words that carry the style, and rewrite only those."""

from typing import Any, Literal

import numpy as np
import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor
from torch.nn.functional import cross_entropy

from gistnlp.config import Lazy
from gistnlp.data import PADDING_ID, UNKNOWN_ID, Record, TextBatch, Vocabulary
from gistnlp.data.batching import by_length
from gistnlp.data.fields.text import TypedTexts
from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch, Hypothesis
from gistnlp.gist.scoring.indexing import padded_ids
from gistnlp.model import Model
from gistnlp.models.style.editor.backbone import FluencyBackbone
from gistnlp.models.style.editor.networks import AdditiveClassifier, Gaps, Infiller
from gistnlp.models.style.editor.search import Draft, EditSearch, Gap, log_odds
from gistnlp.models.style.editor.text import Edit, can_be_written, is_whole, sentences_of, worded, written
from gistnlp.models.style.transfer import StyleTransfer
from gistnlp.models.style.words import BOUNDARY, INDEXER
from gistnlp.modules import Embedding, GistSource, Rate, Seq2SeqEncoder

_GAP_LENGTHS = (0.1, 0.5, 0.25, 0.15)
"""How often a training gap has 0, 1, 2 and 3 tokens. Gaps of none teach the infiller where words can be deleted."""
_GAPS_PER_TOKEN = 0.25
_SCORED_TOKENS = 200
"""Outside training, the loss is that of this many of a text's first tokens."""
_SMOOTHING = 5
_TOKENS_AT_ONCE = 8192


@Model.register("style_editor")
class StyleEditor(StyleTransfer):
    """Rewrites the few words of each sentence that carry its style, and leaves all else as it was typed.

    It trains a classifier and an infiller side by side. To transfer a text, it marks words, lets the infiller propose
    replacements in the target style, and lets the classifier choose among them.

    Args:
        embedding: The word vectors. The classifier and the infiller each have a table.
        encoder: The classifier's encoder.
        hidden_size: The width of the infiller's LSTMs.
        written_words: The infiller writes only this many of the most frequent words.
        dropout: Dropout in both networks.
        word_dropout: The share of tokens that training replaces with the unknown word, which occlusion relies on.
        detector: A gist detector that was distilled for this task. It is saved inside the archive.
        marker: What finds the words that carry the style: the `detector`, hiding each word from the classifier in turn
            (`occlusion`), or how often each style uses the word (`counts`). By default, the detector if there is one,
            and otherwise occlusion.
        search: How edits are chosen.
        beam_search: Finds each span's `n_best` candidates. By default eight, of at most three tokens.
        backbone: A pretrained language model that helps to choose among the best edits.
    """

    counts: Tensor
    forbidden: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[Seq2SeqEncoder],
        hidden_size: PositiveInt = 256,
        written_words: PositiveInt = 3000,
        dropout: Rate = 0.1,
        word_dropout: Rate = 0.1,
        detector: GistSource | None = None,
        marker: Literal["detector", "occlusion", "counts"] | None = None,
        search: EditSearch | None = None,
        beam_search: BeamSearch | None = None,
        backbone: FluencyBackbone | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, beam_search or BeamSearch(beam_size=8, max_steps=3, n_best=8), **kwargs)
        if marker == "detector" and not detector:
            raise ConfigurationError("marker is 'detector', but the model has no `detector`. Train it with one.")
        table, styles = embedding.construct(vocab=vocab), len(self.styles)
        reading = encoder.construct(input_dim=table.get_output_dim())
        size = vocab.get_vocab_size(table.namespace)
        self.words = vocab.get_tokens(table.namespace)[: written_words + 2]
        self.classifier = AdditiveClassifier(table, reading, styles, dropout)
        self.infiller = Infiller(embedding.construct(vocab=vocab), hidden_size, styles, len(self.words), dropout)
        self.register_buffer("counts", torch.zeros(size, styles, dtype=torch.long))
        forbidden = torch.tensor([[not can_be_written(one, first) for one in self.words] for first in (True, False)])
        forbidden[:, BOUNDARY], forbidden[:, UNKNOWN_ID] = False, True
        self.register_buffer("forbidden", forbidden, persistent=False)
        self.detector, self.marker = detector, marker or ("detector" if detector else "occlusion")
        self.word_dropout, self.search, self.backbone = word_dropout, search or EditSearch(), backbone

    def forward(self, tokens: TextBatch, label: Tensor, text: TypedTexts | None = None) -> dict[str, Any]:
        ids, mask = tokens.ids_of(INDEXER)[tokens.words], tokens.mask
        if self.training:
            styles = label[:, None].expand_as(ids)
            self.counts.index_put_((ids, styles), mask.long(), accumulate=True)
            strength = self._leanings(ids).amax(-1).clamp(max=2)  # (batch, length)
            gaps, chance = _sample_gaps(strength, mask, label), torch.rand(ids.shape, device=ids.device)
            read = ids.masked_fill(chance < self.word_dropout, UNKNOWN_ID)
            # In a transfer the context is in the wrong style, so the infiller must not learn to take its style from it.
            context = ids.masked_fill(chance < strength / 4, UNKNOWN_ID)
        else:
            ids, mask = ids[:, :_SCORED_TOKENS], mask[:, :_SCORED_TOKENS]
            rows, starts = mask.nonzero().T
            gaps, read, context = Gaps(rows, starts, starts + 1, label[rows]), ids, ids
        places = gaps.starts[:, None] + torch.arange(len(_GAP_LENGTHS) - 1, device=ids.device)
        words = ids[gaps.rows[:, None], places.clamp(max=ids.size(1) - 1)]
        words = words.masked_fill(places >= gaps.ends[:, None], BOUNDARY)
        infilling = self.infiller.loss(self.infiller.contexts(context, mask, gaps), words)
        return {"loss": infilling + cross_entropy(self.classifier(read, mask), label)}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        if "text" not in batch:
            raise ConfigurationError(
                "style_editor needs each text as it was typed. Set its reader's keep_text to true."
            )
        tokens, targets = batch["tokens"], [self.targets[self.styles[index]] for index in batch["label"].tolist()]
        host, texts = tokens.on_cpu(), []
        for row, (text, spans) in enumerate(batch["text"]):
            ids = host.ids_of(INDEXER)[host.words[row][host.words[row] > 0]].tolist()
            sentences = sentences_of(text, spans, ids, len(self.words))
            logits, target = self._classify([one.ids for one in sentences]), self.styles.index(targets[row])
            texts.append([Draft(text, one, target, own) for one, own in zip(sentences, logits, strict=True)])
        detected = (
            self.detector(tokens).detach().exp().cpu().numpy() if self.detector and self.marker == "detector" else None
        )
        for row, drafts in enumerate(texts):
            for draft in drafts:
                marks = self._marks(draft, None if detected is None else detected[row])
                draft.marked = [word for word in np.argsort(-marks, kind="stable").tolist() if marks[word] > 0]
        self.search.run(texts, self._classify, self._fill, self._fluency if self.backbone else None)
        return [
            {"text": "", "label": target} | written(text, [draft.sentence for draft in drafts], self.words)
            for (text, _), drafts, target in zip(batch["text"], texts, targets, strict=True)
        ]

    def _leanings(self, ids: Tensor) -> Tensor:
        """(..., styles): the log of how much more often each style uses a word than the style that uses it least."""
        totals = self.counts.sum(0).clamp(min=1).float()
        rates = (self.counts[ids] * (totals.mean() / totals) + _SMOOTHING).log()
        return rates - rates.amin(-1, keepdim=True)

    def _marks(self, draft: Draft, detected: np.ndarray | None) -> np.ndarray:
        """How much each changeable word of a sentence stands in the way of the target style."""
        ids, words = draft.sentence.ids, draft.sentence.words
        if self.marker == "occlusion":
            hidden = [[*ids[: one.first], *[UNKNOWN_ID] * (one.last - one.first), *ids[one.last :]] for one in words]
            return log_odds(self._classify(hidden), draft.target) - draft.log_odds
        if detected is None:
            scores = -log_odds(self._leanings(torch.tensor(ids, device=self.counts.device)).cpu().numpy(), draft.target)
        else:
            scores = detected[draft.sentence.offset :]
        return np.array([scores[word.first : word.last].max() for word in words])

    def _padded(self, sentences: list[list[int]]) -> tuple[Tensor, Tensor]:
        ids = torch.from_numpy(padded_ids(sentences)).to(self.counts.device, torch.long)
        return ids, ids != PADDING_ID

    @torch.no_grad()
    def _classify(self, sentences: list[list[int]]) -> np.ndarray:
        logits = np.zeros((len(sentences), len(self.styles)))
        for rows in by_length(list(map(len, sentences)), _TOKENS_AT_ONCE):
            logits[rows] = self.classifier(*self._padded([sentences[row] for row in rows])).cpu().numpy()
        return logits

    def _fluency(self, draft: Draft, edits: list[Edit]) -> np.ndarray:
        assert self.backbone
        means = self.backbone([worded(draft.text, draft.sentence, edit, self.words) for edit in edits])
        return len(draft.sentence.ids) * means  # Each edit counts at one length, or deleting words would always win.

    @torch.no_grad()
    def _fill(self, gaps: list[Gap]) -> list[list[Hypothesis]]:
        rows = {ids: row for row, ids in enumerate(dict.fromkeys(tuple(gap.ids) for gap in gaps))}
        table = torch.tensor([[rows[tuple(gap.ids)], *gap.span, gap.style] for gap in gaps], device=self.counts.device)
        contexts = self.infiller.contexts(*self._padded(list(map(list, rows))), Gaps(*table.T))
        return [
            [one for one in found if is_whole([self.words[index] for index in one.tokens])]
            for found in self.infiller.fill(contexts, self.beam_search, self.forbidden)
        ]


def _sample_gaps(strength: Tensor, mask: Tensor, label: Tensor) -> Gaps:
    """Short spans of a batch, most of them around a word that one style prefers."""
    count, device = max(1, round(_GAPS_PER_TOKEN * mask.numel())), mask.device
    chosen = ((0.2 + strength) * mask).flatten().multinomial(count, replacement=True)
    rows, anchors = chosen // mask.size(1), chosen % mask.size(1)
    lengths = torch.tensor(_GAP_LENGTHS, device=device).multinomial(count, replacement=True)
    starts = (anchors - (torch.rand(count, device=device) * lengths).long()).clamp(min=0)
    return Gaps(rows, starts, (starts + lengths).minimum(mask.sum(1)[rows]), label[rows])
