"""Texts with a weight for each token: the gist detector's data."""

from typing import Any

from overrides import override

from gistnlp.data.fields.field import Numbers
from gistnlp.data.fields.text import Text
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import Tokenizer, WordTokenizer
from gistnlp.errors import DataError
from gistnlp.files import Record, Row

SOFT_TARGETS_VERSION = 1
"""The format version of the soft targets that `distill` writes."""


@DatasetReader.register("salience")
class SalienceReader(DatasetReader):
    """JSON Lines of `text` or `tokens`, and `salience`: one weight for each token, on any scale.

    Args:
        tokenizer: Splits `text`. By default `words`, in lower case and with compounds split.
    """

    fields = {"tokens": Text(), "salience": Numbers(target=True)}
    model_settings = ("temperature",)

    def __init__(self, tokenizer: Tokenizer | None = None, **kwargs: Any) -> None:
        super().__init__(tokenizer or WordTokenizer(split_compounds=True), **kwargs)

    @override
    def parse(self, row: Row) -> Record:
        if row.get("format_version", SOFT_TARGETS_VERSION) not in range(1, SOFT_TARGETS_VERSION + 1):
            raise DataError(f"{row.where}: these soft targets are in a newer format. Upgrade gistnlp.")
        if row.get("tokens") is None:
            record: Record = {"text": row.text("text"), "tokens": self.tokenizer.tokenize(row.text("text"))}
        else:
            row.require("tokens", list, "a list of tokens")
            record = {"tokens": row.texts("tokens")}
        if row.get("salience") is None:
            return record
        weights = row.require("salience", list, "a list of numbers")
        if len(weights) != len(record["tokens"]):
            raise DataError(
                f"{row.where}: there are {len(weights)} salience values for {len(record['tokens'])} tokens. "
                "Give one for each, with `tokens` in place of `text` if you split the text yourself."
            )
        if not all(isinstance(weight, int | float) and weight >= 0 for weight in weights):
            raise DataError(f"{row.where}: the field 'salience' must hold numbers that are 0 or more.")
        if row.get("temperature") is not None:
            record["temperature"] = row.require("temperature", int | float, "a number")
        return record | {"salience": weights}

    @override
    def present(self, record: Record, prediction: Record) -> Record:
        if "text" in record:
            text, spans = record["text"], self.tokenizer.spans(record["text"])
        else:  # Offsets then refer to the tokens joined by spaces.
            text, spans, start = " ".join(record["tokens"]), [], 0
            for token in record["tokens"]:
                spans.append((start, start + len(token)))
                start += len(token) + 1
        tokens = [
            {"text": text[start:end], "start": start, "end": end, "score": score}
            for (start, end), score in zip(spans, prediction["scores"], strict=True)
        ]
        return super().present(record, {"tokens": tokens})
