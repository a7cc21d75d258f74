"""Fitting a long text into a limit by its most important parts."""

from typing import Any, Literal

from overrides import override

from gistnlp.data.fields.field import Encoding, Segments, Text
from gistnlp.gist import GistShortener
from gistnlp.language import sentence_spans

Cut = Literal["end", "gist"]


def shortener_for(cut: Cut) -> GistShortener | None:
    return None if cut == "end" else GistShortener()


class FittedText(Text):
    """A text field that is shortened to its most important sentences if it is too long."""

    def __init__(self, shortener: GistShortener, max_tokens: int, source_key: str) -> None:
        super().__init__(max_tokens, source_key=source_key)
        self._shortener = shortener

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        assert self.max_tokens
        if isinstance(value, str):
            tokenizer = encoding.tokenizer
            sentences = [value[start:end] for start, end in sentence_spans(value)]
            sizes = [max(0, len(tokenizer.tokenize(sentence)) - tokenizer.num_special_tokens) for sentence in sentences]
            if sum(sizes) > (budget := self.max_tokens - tokenizer.num_special_tokens) and len(sentences) > 1:
                encoding.notes[f"cut down to {self.max_tokens} tokens by gist"] += 1
                tokens = tokenizer.tokenize(
                    " ".join(sentences[i] for i in self._shortener.choose(sentences, sizes, budget))
                )
                value = tokens[: self.max_tokens]
        return super().encode(value, encoding)
