"""AllenNLP's tokenizer for pretrained transformers."""

import functools
from typing import Any

from overrides import override

from gistnlp.data.hub import Subwords, WindowLength, storage_key, subwords_of
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.language import is_word


@Tokenizer.register("pretrained_transformer")
class PretrainedTransformerTokenizer(Tokenizer):
    """Splits text into a pretrained model's subwords. It needs the extra `hf`.

    Args:
        model_name: A name on the Hugging Face hub, or a folder.
        add_special_tokens: Put the model's own tokens, such as `[CLS]` and `[SEP]`, around a text's. A pair always has
            them.
        max_length: The maximum number of tokens, including the special tokens.
        tokenizer_kwargs: Passed to transformers' `AutoTokenizer`.
    """

    def __init__(
        self,
        model_name: str,
        add_special_tokens: bool = True,
        max_length: WindowLength | None = None,
        tokenizer_kwargs: dict[str, Any] | None = None,
        vocab: Vocabulary | None = None,
    ) -> None:
        self.model_name = model_name
        self._key = storage_key("tokenizer", model_name, tokenizer_kwargs)
        self._subwords = subwords = subwords_of(model_name, tokenizer_kwargs, vocab)
        self._first, self._last = (subwords.first, subwords.last) if add_special_tokens else ([], [])
        self._max_length, self._version = max_length, subwords.description
        self.num_special_tokens = len(self._first) + len(self._last)
        self._kept = slice(max_length and max(1, max_length - self.num_special_tokens))

    @override
    def spans(self, text: str) -> list[tuple[int, int]]:
        own = self._subwords.encode(text).offsets[self._kept]
        return [(0, 0)] * len(self._first) + own + [(own[-1][1],) * 2] * len(self._last) if own else []

    @override
    def tokenize(self, text: str) -> list[str]:
        own = self._subwords.encode(text).ids[self._kept]
        return list(map(self._subwords.backend.id_to_token, self._first + own + self._last)) if own else []

    @override
    def tokenize_pair(self, first: str, second: str, max_tokens: int | None = None) -> tuple[list[str], list[str]]:
        subwords = self._subwords
        before, between, after = subwords.first, subwords.middle, subwords.last
        one = subwords.encode(first).ids[: max_tokens and max(0, max_tokens - len(before + between))]
        other = subwords.encode(second).ids[: max_tokens and max(0, max_tokens - len(after))]
        if not (one or other):
            return [], []
        if self._max_length:  # The longer text is cut first, as transformers does.
            room = max(2, self._max_length - len(before + between + after))
            shorter, longer = (one, other) if len(one) <= len(other) else (other, one)
            del shorter[room // 2 :]
            del longer[room - len(shorter) :]
        spell = subwords.backend.id_to_token
        return list(map(spell, before + one + between)), list(map(spell, other + after))

    @override
    def embed_in(self, vocab: Vocabulary) -> None:
        vocab.embedded.add(self._key, {"description": self._subwords.description, "unknown": self._subwords.unknown})

    def join_subwords(self, pieces: list[str]) -> tuple[list[str], list[int]]:
        """The words that the subwords `pieces` spell, and each subword's word index. A special token's index is -1."""
        groups: list[list[int]] = []
        owners, is_open = [], False
        for index, spelling in (_spelling(self._subwords, piece) for piece in pieces):
            if spelling and not (is_open and is_word(spelling[0])):
                groups.append([])
            if spelling:
                groups[-1].append(index)
            owners.append(len(groups) - 1 if spelling else -1)
            is_open = spelling.isspace() or is_word(spelling[-1:])
        return [self._subwords.backend.decode(group, False).strip() or "." for group in groups], owners


@functools.lru_cache(maxsize=1 << 16)
def _spelling(subwords: Subwords, piece: str) -> tuple[int, str]:
    """A piece's id, and what it adds to a text: `ing`, or ` sing` with its space."""
    index, before = subwords.id_of(piece), subwords.of_word("a")
    if index in subwords.special:
        return index, " " + piece if index == subwords.unknown else ""
    return index, subwords.backend.decode([*before, index])[len(subwords.backend.decode(before)) :] or " "
