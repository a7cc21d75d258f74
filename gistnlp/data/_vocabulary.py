"""The ids of words, characters and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from gistnlp.config import Registrable
from gistnlp.errors import ConfigurationError, DataError, suggest

PADDING_TOKEN, UNKNOWN_TOKEN = "@@PADDING@@", "@@UNKNOWN@@"
PADDING_ID, UNKNOWN_ID = 0, 1

Counts = dict[str, Counter[str]]

NON_PADDED = ("*labels", "*tags")


class Vocabulary(Registrable):
    """Maps strings to ids, separately in each namespace.

    Id 0 is padding and id 1 is the unknown word, except in namespaces that hold labels.
    """

    default_implementation = "from_instances"

    def __init__(
        self,
        tokens: Mapping[str, Sequence[str]] | None = None,
        non_padded_namespaces: Sequence[str] = NON_PADDED,
        embedded: Mapping[str, Any] | None = None,
        special_tokens: Sequence[str] = (PADDING_TOKEN, UNKNOWN_TOKEN),
    ) -> None:
        if len(set(special_tokens)) != 2:
            raise ConfigurationError("padding_token and oov_token must differ.")
        self._special = list(special_tokens)
        # The config and vocabulary of each model inside this one, so that an archive needs none of their files.
        self._embedded = dict(embedded or {})
        self._restored = set(self._embedded)
        self._non_padded = list(non_padded_namespaces)
        self._tokens: dict[str, list[str]] = {}
        self._ids: dict[str, dict[str, int]] = {}
        self._add(tokens or {})

    def _add(self, tokens: Mapping[str, Sequence[str]]) -> None:
        for namespace, strings in tokens.items():
            for string in strings:
                self.add_token_to_namespace(string, namespace)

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

    def _all_strings(self) -> dict[str, list[str]]:
        """Each namespace's strings in the order of their ids, without padding."""
        return {namespace: tokens[int(self._is_padded(namespace)) :] for namespace, tokens in self._tokens.items()}

    def _is_padded(self, namespace: str) -> bool:
        return not any(fnmatchcase(namespace, pattern) for pattern in self._non_padded)

    def _namespace(self, namespace: str) -> dict[str, int]:
        if namespace not in self._ids:
            self._tokens[namespace] = list(self._special) if self._is_padded(namespace) else []
            self._ids[namespace] = {token: index for index, token in enumerate(self._tokens[namespace])}
        return self._ids[namespace]

    def _to_json(self) -> dict[str, Any]:
        """The arguments that make this vocabulary again."""
        return {
            "tokens": self._tokens,
            "non_padded_namespaces": self._non_padded,
            "embedded": self._embedded,
            "special_tokens": self._special,
        }
