"""Texts and their summaries."""

from typing import Any

from overrides import override
from pydantic import PositiveInt

from gistnlp.data.fields.text import Text
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import Tokenizer, WordTokenizer
from gistnlp.files import Record, Row
from gistnlp.language import first_words


def close_sentence(line: str) -> str:
    """Add a full stop to a line, unless it already ends with sentence-final punctuation."""
    return line if line.endswith((".", "!", "?", "…", '"', "'", "”", "’", ")")) else f"{line}."


@DatasetReader.register("summaries")
class SummaryReader(DatasetReader):
    """JSON Lines of `text` and `summary`. A summary may have one sentence on each line.

    Args:
        tokenizer: By default `words`, in lower case and with compounds split.
        source_max_tokens: How many of a text's first tokens are read.
        target_max_tokens: How many of a summary's first tokens are learned.
    """

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        source_max_tokens: PositiveInt = 400,
        target_max_tokens: PositiveInt = 100,
        **kwargs: Any,
    ) -> None:
        super().__init__(tokenizer or WordTokenizer(split_compounds=True), **kwargs)
        self.source_max_tokens = source_max_tokens
        self.fields = {
            "source": Text(source_max_tokens, source_key="text"),
            "target": Text(target_max_tokens, target=True, source_key="summary"),
        }

    @override
    def parse(self, row: Row) -> Record:
        # Keep one word more than the limit, so that the truncation is still counted and reported.
        source = first_words(row.text("text"), self.source_max_tokens + 1)
        if row.get("summary") is None:
            return {"source": source}
        lines = [line.strip() for part in row.texts("summary") for line in part.split("\n") if line.strip()]
        return {"source": source, "target": " ".join(map(close_sentence, lines)), "references": ["\n".join(lines)]}
