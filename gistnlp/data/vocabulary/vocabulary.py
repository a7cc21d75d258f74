"""The ids of words, characters and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gistnlp.config import Registrable
from gistnlp.data.vocabulary.embedded import EmbeddedParts
from gistnlp.data.vocabulary.files import write_vocabulary
from gistnlp.errors import ConfigurationError, DataError, suggest

PADDING_TOKEN, UNKNOWN_TOKEN = "@@PADDING@@", "@@UNKNOWN@@"
PADDING_ID = 0
"""The id of padding, in every namespace that does not hold labels."""
UNKNOWN_ID = 1
"""The id of a string that the vocabulary lacks, in those namespaces."""

Counts = dict[str, Counter[str]]
"""For each namespace, how often each string occurs."""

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
        self.embedded = EmbeddedParts(embedded)
        """The pretrained parts of the model that has this vocabulary."""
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

    def get_namespaces(self) -> list[str]:
        """The namespaces that are in use."""
        return list(self._tokens)

    def get_tokens(self, namespace: str = "tokens") -> list[str]:
        """A namespace's strings in the order of their ids. The list is empty for an unknown namespace."""
        return list(self._tokens.get(namespace, []))

    def extend_from_vocab(self, vocab: "Vocabulary") -> None:
        """Add another vocabulary's strings after this one's."""
        self._add(vocab._all_strings())

    def save_to_files(self, directory: Path) -> list[str]:
        """Write a text file for each namespace, as AllenNLP does, and return the names of the files."""
        return write_vocabulary(directory, self._all_strings(), self._non_padded)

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

    def to_json(self) -> dict[str, Any]:
        """The constructor arguments that rebuild this vocabulary."""
        return {
            "tokens": self._tokens,
            "non_padded_namespaces": self._non_padded,
            "embedded": dict(self.embedded),
            "special_tokens": self._special,
        }
