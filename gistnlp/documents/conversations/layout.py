"""The base class of chat layouts, and choosing the one that fits a file."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

from gistnlp.documents.conversations.turns import Reading, visible_lines
from gistnlp.registry import Registrable


@dataclass(frozen=True)
class Transcript:
    """What a layout is given: the `text` of a text file, or the parsed `json` of a JSON file."""

    name: str
    text: str = ""
    json: Any = None

    @functools.cached_property
    def lines(self) -> list[str]:
        """Every line of `text`, without terminal colours, direction marks or white space at its end."""
        return visible_lines(self.text)


class ChatLayout(Registrable):
    """A file format for conversations. Every layout tries each file, and the one that recognises most lines is used."""

    precedence: ClassVar[int] = 0
    """Breaks ties between layouts; higher wins. If that ties too, a user's layout wins over a built-in one."""

    def read(self, transcript: Transcript) -> Reading:
        """Parse the transcript as this layout. If it clearly has another, return an empty `Reading()`."""
        raise NotImplementedError


def best_reading(transcript: Transcript) -> Reading | None:
    """The reading of the registered layout that recognises most of a transcript, if any recognises a line."""
    _, reading = best_layout(transcript)
    return reading if reading.recognised else None


def best_layout(transcript: Transcript) -> tuple[ChatLayout, Reading]:
    """The registered layout that recognises most of a transcript, with its reading."""
    layouts = [ChatLayout.by_name(name)() for name in ChatLayout.list_available()]
    return max(
        ((layout, layout.read(transcript)) for layout in layouts),
        key=lambda pair: (pair[1].recognised, pair[0].precedence, not type(pair[0]).__module__.startswith("gistnlp.")),
    )
