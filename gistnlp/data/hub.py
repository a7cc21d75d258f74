"""Loading Hugging Face models, and storing their tokenizers and configs so that an archive is self-contained."""

import contextlib
import functools
import importlib.util
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from gistnlp.data.vocabulary.embedded import EmbeddedParts
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.language.tokens import without_surrogates

__all__ = [
    "HubOptions",
    "Subwords",
    "WindowLength",
    "from_pretrained",
    "keep_special_names_as_text",
    "loading_from_hub",
    "require_extra",
    "storage_key",
    "subwords_of",
]

HubOptions = Mapping[str, Any] | None
"""Keyword arguments for one of transformers' `Auto` classes."""

WindowLength = Annotated[int, Field(ge=4)]
"""The type of a config value that gives how many subwords a network reads at once, special tokens included."""


def require_extra() -> None:
    """Raise a `ConfigurationError` if transformers is not installed. It is not imported, which takes seconds."""
    if importlib.util.find_spec("transformers") is None:
        raise ConfigurationError("this needs transformers. In gistnlp's checkout, run: pip install '.[hf]'")


@contextlib.contextmanager
def loading_from_hub(name: str, kind: str) -> Iterator[Any]:
    """Yield the `transformers` module, and turn its errors about the model `name` into a `ConfigurationError`."""
    require_extra()
    import transformers

    try:
        yield transformers
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:400]
        raise ConfigurationError(
            f"{name!r} did not load as {kind}, from a folder or the Hugging Face hub: {reason}"
        ) from error


def from_pretrained(loader: Any, name: str, options: HubOptions) -> Any:
    """Load with one of transformers' `Auto` classes. Code that comes with a model is never run."""
    return loader.from_pretrained(os.path.expanduser(name), **{**(options or {}), "trust_remote_code": False})


def storage_key(part: str, name: str, options: HubOptions = None) -> str:
    """The key in `vocab.embedded` of a model's tokenizer or network."""
    return f"hf {part}: {name} {json.dumps(options or {}, sort_keys=True)}"


def keep_special_names_as_text(backend: Any) -> None:
    """Make a `tokenizers.Tokenizer` split `</s>`, `[SEP]` and the like in a text as it splits any other characters."""
    from tokenizers import Regex, pre_tokenizers

    backend.encode_special_tokens = True
    # That is not enough for SentencePiece models such as T5 and XLM-R, whose ordinary vocabulary holds these names
    # too. No subword crosses a pre-tokenizer's split, so each name that still gets its id is split after one character.
    matched = [
        token.content
        for index, token in backend.get_added_tokens_decoder().items()
        if token.special and len(token.content) > 1
        if index in backend.encode(token.content, add_special_tokens=False).ids
    ]
    if matched:
        starts = Regex("|".join(f"{re.escape(name[0])}(?={re.escape(name[1:])})" for name in matched))
        steps = [backend.pre_tokenizer, pre_tokenizers.Split(starts, "merged_with_previous")]
        backend.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])


class Subwords:
    """A pretrained tokenizer. A special token's name in a user's text, such as `[SEP]`, is treated as plain text."""

    def __init__(self, description: str, unknown: int) -> None:
        import tokenizers

        self.description, self.unknown = description, unknown
        self.backend: Any = tokenizers.Tokenizer.from_str(description)
        self.backend.no_padding()
        self.backend.no_truncation()
        keep_special_names_as_text(self.backend)
        probe = self.backend.encode("a")
        own = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self.first: list[int] = probe.ids[: own[0]]
        """The special tokens that go before a text."""
        self.last: list[int] = probe.ids[own[-1] + 1 :]
        pair = self.backend.encode("a", "a")
        self.middle: list[int] = pair.ids[own[-1] + 1 : -len(own) - len(self.last)]
        """The special tokens that go between the two texts of a pair."""
        self._pair_types: list[int] = pair.type_ids
        del self._pair_types[own[0] : own[-1]], self._pair_types[-len(own) - len(self.last) : -1 - len(self.last)]
        self.special = {index for index, token in self.backend.get_added_tokens_decoder().items() if token.special}
        self.of_word = functools.lru_cache(maxsize=1 << 17)(self._of_word)

    def __reduce__(self) -> tuple[Any, ...]:
        return Subwords, (self.description, self.unknown)

    def encode(self, text: str) -> Any:
        """The `ids` and `offsets` of a text, without special tokens."""
        return self.backend.encode(without_surrogates(text), add_special_tokens=False)

    def segment_ids(self, ids: list[int]) -> list[int] | None:
        """Each token's `token_type_id`, if `ids` has the special tokens of a pair. No text can hold them itself."""
        frame = self.first + self.middle + self.last
        places = [place for place, index in enumerate(ids) if index in frame]
        if not self.middle or [ids[place] for place in places] != frame:
            return None
        size = places[len(self.first)] - len(self.first)  # Of the first text.
        # `_pair_types` has an entry for each special token, and one for each text.
        repeats = [1] * len(self.first) + [size] + [1] * len(self.middle) + [len(ids) - len(frame) - size]
        entries = itertools.zip_longest(self._pair_types, repeats, fillvalue=1)
        return [kind for kind, count in entries for _ in range(count)]

    def _of_word(self, word: str) -> list[int]:
        """The ids of a word that follows a space. Only the empty string has none."""
        return (self.encode(f" {word}").ids or [self.unknown]) if word else []

    def id_of(self, piece: str) -> int:
        """A subword's id, or that of the unknown token."""
        index = self.backend.token_to_id(piece.encode(errors="replace").decode())
        return self.unknown if index is None else int(index)


def subwords_of(name: str, options: HubOptions = None, vocab: Vocabulary | None = None) -> Subwords:
    """A model's tokenizer. It comes from `vocab.embedded` if it is there, and otherwise is loaded and stored there."""
    require_extra()
    store, key = vocab.embedded if vocab else EmbeddedParts(), storage_key("tokenizer", name, options)
    if key not in store:
        with loading_from_hub(name, "a tokenizer") as transformers:
            tokenizer = from_pretrained(transformers.AutoTokenizer, name, options)
            if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("it has no tokenizer.json.")
        unknown = tokenizer.unk_token_id
        store.add(key, {"description": tokenizer.backend_tokenizer.to_str(), "unknown": unknown or 0})
    return _parsed(store[key]["description"], store[key]["unknown"])


_parsed = functools.lru_cache(maxsize=4)(Subwords)
