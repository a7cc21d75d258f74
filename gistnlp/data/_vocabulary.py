"""The ids of words, characters and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import PositiveInt

from gistnlp.config import FromParent, Registrable
from gistnlp.errors import ConfigurationError, DataError, suggest

PADDING_TOKEN, UNKNOWN_TOKEN = "@@PADDING@@", "@@UNKNOWN@@"
PADDING_ID, UNKNOWN_ID = 0, 1

Counts = dict[str, Counter[str]]

_NON_PADDED = ("*labels", "*tags")


class Vocabulary(Registrable):
    """Maps strings to ids, separately in each namespace.

    Id 0 is padding and id 1 is the unknown word, except in namespaces that hold labels.
    """

    default_implementation = "from_instances"

    def __init__(
        self,
        tokens: Mapping[str, Sequence[str]] | None = None,
        non_padded_namespaces: Sequence[str] = _NON_PADDED,
        embedded: Mapping[str, Any] | None = None,
    ) -> None:
        # The config and vocabulary of each model inside this one, so that an archive needs none of their files.
        self._embedded = dict(embedded or {})
        self._restored = set(self._embedded)
        self._non_padded = list(non_padded_namespaces)
        self._tokens: dict[str, list[str]] = {}
        self._ids: dict[str, dict[str, int]] = {}
        for namespace, strings in (tokens or {}).items():
            for string in strings:
                self.add_token_to_namespace(string, namespace)

    @classmethod
    def from_instances(
        cls,
        counts: Annotated[Counts, FromParent("counts")],
        min_count: dict[str, int] | None = None,
        max_vocab_size: PositiveInt | dict[str, PositiveInt] | None = None,
        non_padded_namespaces: Sequence[str] = _NON_PADDED,
        tokens_to_add: dict[str, list[str]] | None = None,
    ) -> "Vocabulary":
        """The strings of the training data, most frequent first.

        Args:
            counts: How often each string occurs.
            min_count: For each namespace, how often a string must occur to be kept.
            max_vocab_size: How many strings to keep, in all padded namespaces or in each named one.
            non_padded_namespaces: Patterns of the namespaces that have no padding or unknown entry.
            tokens_to_add: For each namespace, strings to add whether or not they occur.
        """
        vocab = cls(None, non_padded_namespaces)
        if not isinstance(max_vocab_size, dict):
            max_vocab_size = {name: max_vocab_size for name in counts if max_vocab_size and vocab._is_padded(name)}
        for namespace in {*(min_count or {}), *max_vocab_size} - set(counts):
            raise ConfigurationError(f"the data has no namespace {namespace!r}. {suggest(namespace, counts)}")
        for namespace, counter in counts.items():
            for token, count in counter.most_common(max_vocab_size.get(namespace)):
                if count >= (min_count or {}).get(namespace, 1):
                    vocab.add_token_to_namespace(token, namespace)
        for namespace, tokens in (tokens_to_add or {}).items():
            for token in tokens:
                vocab.add_token_to_namespace(token, namespace)
        return vocab

    def add_token_to_namespace(self, token: str, namespace: str = "tokens") -> int:
        """Add a string if it is new, and return its id."""
        ids = self._namespace(namespace)
        if token not in ids:
            ids[token] = len(ids)
            self._tokens[namespace].append(token)
        return ids[token]

    def get_token_index(self, token: str, namespace: str = "tokens") -> int:
        """A string's id. An unseen word is the unknown word; an unseen label is an error."""
        ids = self._namespace(namespace)
        index = ids.get(token)
        if index is not None:
            return index
        if self._is_padded(namespace):
            return UNKNOWN_ID
        raise DataError(f"the label {token!r} did not occur in training. {suggest(token, ids)}")

    def get_token_from_index(self, index: int, namespace: str = "tokens") -> str:
        """The string that has an id."""
        self._namespace(namespace)
        return self._tokens[namespace][index]

    def get_vocab_size(self, namespace: str = "tokens") -> int:
        """How many ids a namespace has."""
        return len(self._namespace(namespace))

    def _labels(self, namespace: str) -> list[str]:
        """A namespace's strings, in the order of their ids."""
        return list(self._tokens.get(namespace, []))

    def _is_padded(self, namespace: str) -> bool:
        return not any(fnmatchcase(namespace, pattern) for pattern in self._non_padded)

    def _namespace(self, namespace: str) -> dict[str, int]:
        if namespace not in self._ids:
            self._tokens[namespace] = [PADDING_TOKEN, UNKNOWN_TOKEN] if self._is_padded(namespace) else []
            self._ids[namespace] = {token: index for index, token in enumerate(self._tokens[namespace])}
        return self._ids[namespace]

    def _to_json(self) -> dict[str, Any]:
        """The arguments that make this vocabulary again."""
        return {"tokens": self._tokens, "non_padded_namespaces": self._non_padded, "embedded": self._embedded}


Vocabulary.register("from_instances", constructor="from_instances")(Vocabulary)
