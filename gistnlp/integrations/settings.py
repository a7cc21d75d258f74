"""What the adapters share: their settings, and the call to `Gist.select`."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, create_model

from gistnlp.documents import Document
from gistnlp.gist import CutOptions, Gist, KeptSpan
from gistnlp.integrations.offsets import SpanRecord, Stretch, span_records
from gistnlp.options import clipped_question, model_fields

logger = logging.getLogger(__name__)

if TYPE_CHECKING:
    _Options = BaseModel
else:
    _Options = create_model("_Options", **model_fields("question"))


class Retrieved(NamedTuple):
    """A retrieved text, and those stretches of it whose place in the source is known."""

    text: str
    metadata: Mapping[str, Any]
    stretches: list[Stretch]


class GistSettings(_Options):
    """The arguments of `Gist.select`. All the retrieved texts share the one budget.

    With a threshold, `at_least` is 1 by default. A text's title is the first of the `title_keys` in its metadata.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    title_keys: list[str] = ["title", "Title", "document_title"]
    gist: Gist = Field(default_factory=Gist.load, exclude=True)

    def model_post_init(self, context: Any) -> None:
        """Report a wrong budget now, and not at the first query."""
        super().model_post_init(context)
        self.gist.cut([""], self._options("Why?"))

    def _options(self, question: str | None) -> CutOptions:
        values = dict(self, question=question)
        if values["threshold"] is not None and values["at_least"] is None:
            values["at_least"] = 1
        return CutOptions.among(values)

    def _kept(self, retrieved: Sequence[Retrieved], query: str | None) -> Iterator[tuple[int, str, list[SpanRecord]]]:
        """The index, kept text and spans of each text that was not dropped entirely."""
        if not any(one.text for one in retrieved):
            return
        question, warnings = clipped_question(query or "")
        options = self._options(question)
        documents = [self._document(one, options) for one in retrieved]
        selection = self.gist.cut(documents, options)
        for warning in warnings + selection.warnings:
            logger.warning("%s", warning)
        spans: list[list[KeptSpan]] = [[] for _ in retrieved]
        for span in selection.spans:
            spans[span.document].append(span)
        for index, (one, document) in enumerate(zip(retrieved, documents, strict=True)):
            if text := selection.documents[index]:
                stretches = one.stretches if document.text == one.text else []  # A format may convert the text.
                yield index, text, span_records(spans[index], document.text, stretches)

    def _document(self, one: Retrieved, options: CutOptions) -> Document:
        document = Document.from_text(one.text, "", options.input_format, options.language)
        titles = (value for key in self.title_keys if isinstance(value := one.metadata.get(key), str))
        return dataclasses.replace(document, title=next(filter(None, titles), document.title))
