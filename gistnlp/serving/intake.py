"""From the texts and files of requests to documents."""

import asyncio
import dataclasses
import functools
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from fastapi import HTTPException, Request

from gistnlp.documents import Document
from gistnlp.documents.format import format_named
from gistnlp.errors import DataError
from gistnlp.serving.limits import Limits
from gistnlp.serving.requests import Entry, TextRequest
from gistnlp.serving.workers import Workers

Pending = Callable[[], Document]
"""A document that may have yet to be parsed, which a worker's thread does."""

_HELD_TEXTS = 20
"""The files that are held may weigh this many of the longest text."""
_BLOCK_WEIGHT = 200


class Intake:
    """Reads requests' documents, and holds those of uploaded files for later requests. It is for the event loop."""

    def __init__(self, workers: Workers, limits: Limits) -> None:
        self._workers, self._limits = workers, limits
        self._held: dict[str, tuple[Document, asyncio.TimerHandle]] = {}  # The least recently used is first.

    def hold(self, document: Document) -> str:
        """Keep a document for a while, and return its id."""
        file_id, room = secrets.token_urlsafe(24), _HELD_TEXTS * self._limits.max_bytes - _weight(document)
        while self._held and sum(_weight(one) for one, _ in self._held.values()) > room:
            self._release(next(iter(self._held)))
        self._keep(file_id, document)
        return file_id

    async def documents(self, call: Request, request: TextRequest, entries: Sequence[Entry]) -> list[Pending]:
        """The document of each entry."""
        pending, size = list[Pending](), 0
        # HTML and its like are as risky in a string as in a file.
        is_converted = bool(request.input_format and format_named(request.input_format).is_binary)
        for index, entry in enumerate(entries):
            source: Document | str | None = self._use(entry) or entry.text
            if source is None:
                raise DataError(f"documents[{index}] has no text.")
            size += len(source if isinstance(source, str) else source.text)
            if size > self._limits.max_bytes:
                raise DataError(f"The documents hold over {self._limits.max_bytes:,} characters. Send fewer.")
            if isinstance(source, str) and is_converted:
                read = await self._workers.read(
                    call, _bytes(source), "The text", request.input_format, request.language
                )
                source = dataclasses.replace(read, name="")
            pending.append(functools.partial(_document, source, entry.title, request))
        return pending

    def _use(self, entry: Entry) -> Document | None:
        """The held document that an entry names, unless the entry brings another text."""
        if entry.file_id is None:
            return None
        if entry.file_id not in self._held:
            if entry.text is not None and "blocks" not in (entry.model_extra or ()):  # The id is the client's own.
                return None
            raise HTTPException(410, "The server no longer holds the file with this file_id. Send it to /read again.")
        self._keep(entry.file_id, document := self._release(entry.file_id))
        return document if entry.text in (None, document.text) else None

    def _keep(self, file_id: str, document: Document) -> None:
        timer = asyncio.get_running_loop().call_later(self._limits.hold_seconds, self._release, file_id)
        self._held[file_id] = (document, timer)

    def _release(self, file_id: str) -> Document:
        document, timer = self._held.pop(file_id)
        timer.cancel()
        return document


def document_record(document: Document) -> dict[str, Any]:
    """A document as JSON."""
    record = {key: getattr(document, key) for key in ("text", "name", "title", "language", "is_prose", "warnings")}
    blocks = [
        {"kind": one.kind.name, "start": one.start, "end": one.end, "needs": one.needs, "heading": one.heading}
        for one in document.blocks
    ]
    places = [{"start": start} | place.as_dict() for start, place in document.places or ()]
    return record | {"blocks": blocks, "places": places}


def _document(source: Document | str, title: object, request: TextRequest) -> Document:
    if isinstance(source, str):
        source = Document.from_text(source, "", request.input_format, request.language)
    if title in (None, "", source.title):
        return source
    return dataclasses.replace(source, title=str(title), name=source.name or str(title))


def _weight(document: Document) -> int:
    return len(document.text) + _BLOCK_WEIGHT * (len(document.blocks) + 10)


async def _bytes(text: str) -> AsyncIterator[bytes]:
    yield text.encode("utf-8-sig", errors="replace")  # The mark overrules a charset that a page declares.
