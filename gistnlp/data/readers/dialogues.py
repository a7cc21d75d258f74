"""Dialogues and their descriptions."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from overrides import override
from pydantic import PositiveInt

from gistnlp.data.fields.field import Encoding, Segments
from gistnlp.data.fields.text import Cut, Text, TextList, shortener_for
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import Tokenizer, WordTokenizer
from gistnlp.documents.transcripts import read_conversations, targets_beside, turns_of
from gistnlp.errors import DataError
from gistnlp.files import Record, Row
from gistnlp.gist.shortener import GistShortener

_DIALOGSUM_KEYS = {"descriptions": "summary", "topics": "topic"}


class _Turns(TextList):
    """`[speaker, text]` pairs. Consecutive turns by one speaker become one segment."""

    def __init__(
        self, max_turn_tokens: int | None, max_tokens: int, separator: str | None, shortener: GistShortener | None
    ) -> None:
        super().__init__(max_tokens, source_key="dialogue")
        self.max_turn_tokens = max_turn_tokens
        self.separator = separator
        self._shortener = shortener

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        assert self.max_tokens
        ending = [self.separator] if self.separator else []
        spoken = [(speaker, text, tokens) for speaker, text in value if (tokens := encoding.tokenizer.tokenize(text))]
        if self.max_turn_tokens and any(len(tokens) > self.max_turn_tokens for _, _, tokens in spoken):
            encoding.notes[f"with a turn cut to {self.max_turn_tokens} tokens"] += 1
        turns = [(speaker, tokens[: self.max_turn_tokens] + ending) for speaker, _, tokens in spoken]
        sizes, room = [len(tokens) for _, tokens in turns], self.max_tokens
        if sum(sizes) > room and self._shortener and len(turns) > 1:
            encoding.notes[f"cut down to {room} tokens by gist, to its most important turns"] += 1
            sizes = [min(size, -(-room // 2)) for size in sizes]  # So that a monologue is shortened, and not dropped.
            chosen = self._shortener.choose([text for _, text, _ in spoken], sizes, room)
            turns = [(turns[index][0], turns[index][1][: sizes[index]]) for index in chosen]
        elif sum(sizes) > room:
            encoding.notes[f"cut to {room} tokens"] += 1
        utterances: list[list[int]] = []
        previous = None
        for speaker, tokens in turns:
            if room <= 0:
                break
            if speaker is None or speaker != previous:
                utterances.append([])
            utterances[-1] += map(encoding.strings.__getitem__, tokens[:room])
            previous, room = speaker, room - len(tokens)
        return utterances


@DatasetReader.register("dialogues")
class DialogueReader(DatasetReader):
    """JSON Lines of `turns: [{speaker, text}]` and `descriptions: [str]`.

    It also reads chat `messages`, DialogSum's format, transcripts (`.txt`), subtitles (`.vtt`, `.srt`) and tables of
    turns (`.csv`, `.tsv`). Given a folder, it reads all such files in it.

    Args:
        tokenizer: By default `words`, in lower case and without punctuation, so that `Is it sunny?`
            and `is it sunny` are read alike.
        max_turn_tokens: How many of each turn's first tokens are read. By default, all. The paper reads 20.
        source_max_tokens: How many of a dialogue's tokens are read.
        target_max_tokens: How many of a description's first tokens are learned.
        turn_separator: A token to put after each turn, for encoders that do not see turns.
        target_key: The field that holds the descriptions.
        cut: How a longer dialogue is shortened. `gist` drops the turns that the word detector finds least important,
            and `end` truncates it.
    """

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        max_turn_tokens: PositiveInt | None = None,
        source_max_tokens: PositiveInt = 2000,
        target_max_tokens: PositiveInt = 15,
        turn_separator: str | None = None,
        target_key: str = "descriptions",
        cut: Cut = "gist",
        **kwargs: Any,
    ) -> None:
        super().__init__(tokenizer or WordTokenizer(keep_punctuation=False), **kwargs)
        self.target_key = target_key
        self._shortener = shortener_for(cut)
        self.fields = {
            "source": _Turns(max_turn_tokens, source_max_tokens, turn_separator, self._shortener),
            "target": Text(target_max_tokens, target=True, source_key=target_key),
        }

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        return map(self.parse_row, read_conversations(path, self.target_key))

    @override
    def _files(self, path: Path) -> list[Path]:
        return [path, *filter(Path.is_file, [targets_beside(path, self.target_key)])]

    @override
    def parse(self, row: Row) -> Record:
        turns = []
        for number, value in enumerate(turns_of(row), start=1):
            turn = Row(value, f"{row.where}, turn {number}")
            speaker = turn.get("speaker")
            if isinstance(speaker, list | dict):
                raise DataError(f"{turn.where}: the field 'speaker' must be a name or a number.")
            turns.append([None if speaker is None else str(speaker).strip().casefold() or None, turn.text("text")])
        references, is_dialogsum = row.texts(self.target_key), row.get("turns") is None and row.get("dialogue")
        if is_dialogsum and not references and (key := _DIALOGSUM_KEYS.get(self.target_key)):
            references = [text for number in ("", 1, 2, 3) for text in row.texts(f"{key}{number}")]
        references = [text for text in references if text.strip()] or references
        identity = {"id": row["fname"]} if is_dialogsum and row.get("fname") and not row.identity() else {}
        return identity | {"source": turns, "target": references[0] if references else None, "references": references}

    @override
    def training_records(self, record: Record) -> Iterable[Record]:
        return [record | {"target": reference} for reference in record["references"]] or [record]
