"""Fitting a long text into a limit by its most important parts."""

from collections.abc import Sequence
from typing import Any, Literal

from overrides import override

from gistnlp.config import Registrable
from gistnlp.data._english import sentence_spans
from gistnlp.data._fields import Encoding, Segments, Text

Cut = Literal["end", "gist"]


class _Shortener(Registrable):
    """Chooses among the parts of a text. The one that there is needs a model, and so lives in a higher layer."""

    _builtins = "gistnlp.inference"

    def choose(self, parts: Sequence[str], sizes: Sequence[int], budget: int) -> list[int]:
        """The numbers of the parts to keep, in order. Their sizes fit in the budget, or else there is just one."""
        raise NotImplementedError


def shortener_for(cut: Cut) -> _Shortener | None:
    return None if cut == "end" else _Shortener.by_name(cut)()


class FittedText(Text):
    """A text that keeps its most important sentences where it is too long."""

    def __init__(self, shortener: _Shortener, max_tokens: int, source_key: str) -> None:
        super().__init__(max_tokens, source_key=source_key)
        self._shortener = shortener

    @override
    def _encode(self, value: Any, encoding: Encoding) -> Segments:
        assert self.max_tokens
        if isinstance(value, str):
            tokenizer = encoding.tokenizer
            sentences = [value[start:end] for start, end in sentence_spans(value)]
            sizes = [max(0, len(tokenizer.tokenize(sentence)) - tokenizer._added) for sentence in sentences]
            if sum(sizes) > (budget := self.max_tokens - tokenizer._added) and len(sentences) > 1:
                encoding.notes[f"cut down to {self.max_tokens} tokens by gist"] += 1
                tokens = tokenizer.tokenize(
                    " ".join(sentences[i] for i in self._shortener.choose(sentences, sizes, budget))
                )
                value = tokens[: self.max_tokens]
        return super()._encode(value, encoding)
