"""Storing the descriptions of a model's pretrained parts in its archive."""

from collections.abc import Mapping
from typing import Any


class EmbeddedParts(dict[str, Any]):
    """Descriptions of a model's pretrained parts, such as a detector's config or a Hugging Face tokenizer.

    An archive stores them, so that loading it needs none of the files or downloads that training read.
    A component reaches them as `vocab.embedded`, under a key that names its source.

    Args:
        restored: The descriptions that an archive holds. A new model has none.
    """

    def __init__(self, restored: Mapping[str, Any] | None = None) -> None:
        super().__init__(restored or {})
        self._restored = frozenset(self)

    def add(self, key: str, description: Any) -> None:
        """Keep a JSON-ready description for the archive."""
        self[key] = description

    def is_restored(self, key: str) -> bool:
        """Whether the part came from an archive, which then also holds its weights."""
        return key in self._restored
