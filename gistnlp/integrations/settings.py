"""What the adapters share: their settings, and the call to `Gist.select`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from gistnlp.gist import CutOptions, Gist
from gistnlp.gist.options import model_fields

SPANS_KEY = "gist_spans"

if TYPE_CHECKING:
    _Options = BaseModel
else:
    _Options = create_model("_Options", **model_fields("question"))


class GistSettings(_Options):
    """The arguments of `Gist.select`. All the retrieved texts share the one budget."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    gist: Gist = Field(default_factory=Gist.load, exclude=True)

    def model_post_init(self, context: Any) -> None:
        """Report a wrong budget now, and not at the first query."""
        super().model_post_init(context)
        self.gist.cut([""], CutOptions.among(dict(self, question="Why?")))

    def _kept(
        self, texts: list[str], question: str | None, offsets: list[int | None]
    ) -> Iterator[tuple[int, str, list[dict[str, float]]]]:
        """The index, kept text and spans of each text that was not dropped entirely.

        Offsets are relative to the source document if the text's position in it is known, and otherwise to the text.
        """
        options = {name: getattr(self, name) for name in GistSettings.model_fields if name != "gist"}
        selection = self.gist.select(texts, question=question, **options)
        spans: list[list[dict[str, float]]] = [[] for _ in texts]
        for span in selection.spans:
            offset = max(offsets[span.document] or 0, 0)  # LangChain's splitters give -1 where they lost track.
            spans[span.document].append({"start": offset + span.start, "end": offset + span.end, "score": span.score})
        return ((index, text, spans[index]) for index, text in enumerate(selection.documents) if text)
