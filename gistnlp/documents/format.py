"""The base class of file formats, and choosing the one that reads a file."""

import dataclasses
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from gistnlp.errors import ConfigurationError, DataError, suggest
from gistnlp.files import decode_text, format_suffix
from gistnlp.language import Language, detect_language
from gistnlp.patterns import deferred
from gistnlp.registry import Registrable

if TYPE_CHECKING:
    from gistnlp.documents.document import Document

MAX_CHARACTERS = 50_000_000

_CONTROL = deferred(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OPENING = 8192


class RawDocument:
    """What a format is given: a file's bytes, or a string.

    Attributes:
        name: The file's name, which is empty for a string.
        suffix: The name's ending in lower case, such as `.md`.
        data: The file's bytes, which are empty for a string.
        language: The code of the language that the user named, or else an empty string.
        warnings: Append to these what could not be read. They become the document's.
    """

    def __init__(self, content: bytes | str, name: str = "", language: str | None = None) -> None:
        if language and language.lower() not in (known := Language.list_available()):
            raise ConfigurationError(f"There is no language with the code {language!r}. {suggest(language, known)}")
        self._content, self.name, self.suffix, self.language = (
            content,
            name,
            format_suffix(name),
            (language or "").lower(),
        )
        self.data = content if isinstance(content, bytes) else b""
        self.warnings: list[str] = []

    @functools.cached_property
    def text(self) -> str:
        """The string, or the decoded bytes."""
        content, name = self._content, self.name or "The text"
        text = content if isinstance(content, str) else decode_text(content, name, self.warnings.append)
        if len(text) > MAX_CHARACTERS:
            raise DataError(f"{name} is too long: a text may have at most {MAX_CHARACTERS:,} characters. Split it.")
        if self.data and len(_CONTROL.findall(text, 0, _OPENING)) > max(8, min(len(text), _OPENING) / 20):
            raise DataError(f"{name} is a binary file of an unknown format. Save its content as text.")
        return text

    @functools.cached_property
    def opening(self) -> str:
        """The first few thousand characters of `text`, which are enough to recognise a format."""
        return self.text[:_OPENING]


class Format(Registrable):
    """Turns a file or a string into a `Document`. Nothing downstream knows which format did.

    A binary format that accepts the bytes is tried first, then those that claim the file's suffix, and then whichever
    accepts the text. Among several, the highest `priority` wins.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()
    """The endings of its files, which are also those that a folder is searched for."""
    priority: ClassVar[int] = 100
    is_binary: ClassVar[bool] = False
    """Whether it reads `data`, and not `text`."""

    def accepts(self, raw: RawDocument) -> bool:
        """Whether the content shows this format, whatever the file is called. It should look only at the opening."""
        return False

    def claims(self, raw: RawDocument) -> bool:
        """Whether the file's name shows this format."""
        return not self.is_binary and raw.suffix in self.suffixes

    def read(self, raw: RawDocument) -> "Document":
        """The document. Its name and warnings come from `raw`, and its language is detected unless it is set."""
        raise NotImplementedError


def document_suffixes() -> tuple[str, ...]:
    """The endings of the files that some registered format reads."""
    return tuple(dict.fromkeys(suffix for one in _formats() for suffix in one.suffixes))


def format_named(name: str) -> Format:
    """The registered format that a user names."""
    if name.lower() not in (known := Format.list_available()):
        raise ConfigurationError(f"There is no input format called {name!r}. {suggest(name, known)}")
    return Format.by_name(name.lower())()


def read_raw(raw: RawDocument, input_format: str | None = None) -> "Document":
    """Read with the format that is named, or else with the one that the name and the content show."""
    document = (format_named(input_format) if input_format else detect_format(raw)).read(raw)
    language = raw.language or document.language or (detect_language(document.readable) if document.is_prose else "en")
    return dataclasses.replace(document, name=raw.name, language=language, warnings=(*raw.warnings, *document.warnings))


def _formats() -> list[Format]:
    return _by_priority(tuple(Format.registered().items()))


@functools.lru_cache(maxsize=1)
def _by_priority(registered: tuple[tuple[str, Callable[[], Format]], ...]) -> list[Format]:
    return sorted((constructor() for _, constructor in sorted(registered)), key=lambda one: -one.priority)


def detect_format(raw: RawDocument) -> Format:
    """The format that the name and the content show."""
    formats = _formats()
    if raw.data and (binary := next((one for one in formats if one.is_binary and one.accepts(raw)), None)):
        return binary
    *preferred, last = [one for one in formats if one.claims(raw)] or [one for one in formats if not one.is_binary]
    return next((one for one in preferred if one.accepts(raw)), last)
