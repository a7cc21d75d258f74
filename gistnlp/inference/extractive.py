"""Reading answers out of passages with an extractive question-answering model of the Hugging Face hub."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from gistnlp.data.hub import from_pretrained, loading_from_hub
from gistnlp.devices import choose_device
from gistnlp.errors import ConfigurationError
from gistnlp.language.tokens import without_surrogates
from gistnlp.paths import StrPath

_WINDOW = 384
_MAX_ANSWER_SUBWORDS = 30
_BATCH_SUBWORDS = 2048


class Answer(NamedTuple):
    """`passages[passage][start:end]`, and its probability."""

    text: str
    passage: int
    start: int
    end: int
    probability: float


@dataclass(frozen=True)
class AnswerScores:
    """What the model says of each subword of one passage."""

    offsets: np.ndarray
    """(subwords, 2): the characters at which each starts and ends."""
    logits: np.ndarray
    """(subwords, 2): for the answer starting there, and for its ending there."""
    null_logits: np.ndarray
    """(2,): the same for the first special token, where a model trained on SQuAD 2.0 says "no answer"."""

    @property
    def start(self) -> np.ndarray:
        """The probability that the answer starts at each subword. What is missing from 1 is that of no answer."""
        return self._probabilities(0)

    @property
    def end(self) -> np.ndarray:
        """The probability that the answer ends at each subword."""
        return self._probabilities(1)

    def _probabilities(self, side: int) -> np.ndarray:
        logits = self.logits[:, side]
        return np.exp(logits - np.logaddexp.reduce(logits, initial=self.null_logits[side]))


class _Window(NamedTuple):
    pair: int
    first: int
    """The index in the passage of its first subword."""
    inputs: list[tuple[int, int]]
    """Each subword's id and token type."""
    passage: slice
    """Where the passage stands in `inputs`."""


class ExtractiveReader:
    """Finds the span of a passage that answers a question. It needs the extra `hf`.

    Args:
        model: A name on the Hugging Face hub, such as `distilbert/distilbert-base-cased-distilled-squad`, or a folder.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
    """

    def __init__(self, model: StrPath, cuda_device: int | None = None) -> None:
        name, self._device = str(model), choose_device(cuda_device)
        with loading_from_hub(name, "an extractive question-answering model") as transformers:
            config = from_pretrained(transformers.AutoConfig, name, None)
            if not any(kind.endswith("ForQuestionAnswering") for kind in config.architectures or []):
                raise ConfigurationError(
                    f"{name!r} was not trained for extractive question answering. "
                    "Try distilbert/distilbert-base-cased-distilled-squad."
                )
            tokenizer = from_pretrained(transformers.AutoTokenizer, name, None)
            network = from_pretrained(transformers.AutoModelForQuestionAnswering, name, None)
        self._network = network.to(self._device).eval()
        self._tokenizer, self._padding = tokenizer.backend_tokenizer, tokenizer.pad_token_id or 0
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text stays text.
        self._uses_types = getattr(config, "type_vocab_size", 0) > 1
        positions = getattr(config, "max_position_embeddings", 0)
        self._window = min(_WINDOW, positions - 2) if positions > 0 else _WINDOW  # RoBERTa reserves two positions.

    def answer(self, question: str, passages: Sequence[str]) -> Answer | None:
        """The best span of any passage, or None if there is no text or the model prefers no answer in each.

        Passages are compared by their logits. The probability is that of the span within its own passage.
        """
        found = self.answers(question, passages)
        return found[0][1] if found else None

    def answers(self, question: str, passages: Sequence[str]) -> list[tuple[float, Answer]]:
        """The best span of each passage that has one, after the sum of its two logits, best first."""
        found = []
        for index, scores in enumerate(self.scores([(question, passage) for passage in passages])):
            if not len(scores.logits):
                continue
            first, last = _best_span(scores.logits)
            logit = float(scores.logits[first, 0] + scores.logits[last, 1])
            if logit > scores.null_logits.sum():
                start, end = _whole_words(passages[index], scores.offsets[first, 0], scores.offsets[last, 1])
                probability = float(scores.start[first] * scores.end[last])
                found.append((logit, Answer(passages[index][start:end], index, start, end, probability)))
        return sorted(found, key=lambda one: -one[0])

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[AnswerScores]:
        """Score each (question, passage). A long passage is read in overlapping windows.

        A subword takes its logits from the window in which it has most context on both sides.
        """
        passages = [self._encode(passage) for _, passage in pairs]
        windows = [
            window
            for index, ((question, _), passage) in enumerate(zip(pairs, passages, strict=True))
            for window in self._windows(index, self._encode(question).ids, passage.ids)
        ]
        results = [
            AnswerScores(np.array(one.offsets, np.int64).reshape(-1, 2), np.zeros((len(one), 2)), np.zeros(2))
            for one in passages
        ]
        context = [np.full(len(one), -1) for one in passages]
        for window, logits in zip(windows, self._run(windows), strict=True):
            result, own = results[window.pair], logits[window.passage]
            place = slice(window.first, window.first + len(own))
            margins = np.minimum(np.arange(len(own)), np.arange(len(own))[::-1])
            better = margins > context[window.pair][place]
            result.logits[place][better], context[window.pair][place][better] = own[better], margins[better]
            if not window.first or logits[0].sum() < result.null_logits.sum():
                result.null_logits[:] = logits[0]
        return results

    def _encode(self, text: str) -> Any:
        return self._tokenizer.encode(without_surrogates(text), add_special_tokens=False)

    def _windows(self, pair: int, question: list[int], passage: list[int]) -> list[_Window]:
        probe = self._tokenizer.encode("a", "a")
        frame = list(zip(probe.ids, probe.type_ids, strict=True))
        one, two = ([at for at, part in enumerate(probe.sequence_ids) if part == side] for side in (0, 1))
        asked = [(subword, probe.type_ids[one[0]]) for subword in question[: self._window // 3]]
        before, after = frame[: one[0]] + asked + frame[one[-1] + 1 : two[0]], frame[two[-1] + 1 :]
        room = self._window - len(before) - len(after)
        overlap, windows = room // 3, []
        for first in range(0, max(len(passage) - overlap, min(len(passage), 1)), room - overlap):
            own = [(subword, probe.type_ids[two[0]]) for subword in passage[first : first + room]]
            windows.append(_Window(pair, first, before + own + after, slice(len(before), len(before) + len(own))))
        return windows

    @torch.inference_mode()
    def _run(self, windows: list[_Window]) -> list[np.ndarray]:
        """(subwords, 2) logits for each window. Only windows of similar length share a batch."""
        found: dict[int, np.ndarray] = {}
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].inputs))
        while order:
            batch = [order.pop()]
            length = len(windows[batch[0]].inputs)
            while order and len(batch) < _BATCH_SUBWORDS // length and len(windows[order[-1]].inputs) > 0.85 * length:
                batch.append(order.pop())
            rows = [[(*subword, 1) for subword in windows[index].inputs] for index in batch]
            padded = [row + [(self._padding, 0, 0)] * (length - len(row)) for row in rows]
            ids, types, mask = torch.tensor(padded, device=self._device).unbind(-1)
            extra = {"token_type_ids": types} if self._uses_types else {}
            outputs = self._network(input_ids=ids, attention_mask=mask, **extra)
            logits = torch.stack([outputs.start_logits, outputs.end_logits], -1).double().cpu().numpy()
            found.update(zip(batch, logits, strict=True))
        return [found[index] for index in range(len(windows))]


def _best_span(logits: np.ndarray) -> tuple[int, int]:
    """The first and last subword of the span whose two logits have the highest sum."""
    ends = np.pad(logits[:, 1], (0, _MAX_ANSWER_SUBWORDS - 1), constant_values=-np.inf)
    sums = logits[:, :1] + np.lib.stride_tricks.sliding_window_view(ends, _MAX_ANSWER_SUBWORDS)  # (first, length)
    first, further = divmod(int(sums.argmax()), _MAX_ANSWER_SUBWORDS)
    return first, first + further


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """A span without outer white space, and widened where it would cut a word or a number of a spaced script."""

    def inside_word(at: int) -> bool:
        return 0 < at < len(text) and all(letter.isalnum() and letter < "\u0e00" for letter in text[at - 1 : at + 1])

    start, end = int(start), int(end)
    start += len(text[start:end]) - len(text[start:end].lstrip())
    while inside_word(start):
        start -= 1
    while inside_word(end):
        end += 1
    return start, end
