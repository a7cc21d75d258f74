"""A list of chat messages. Only their texts are shortened, so what is kept can be sent to a model again."""

import itertools
from typing import Any

from gistnlp.documents.blocks import MARK, Block, Detail, Edge, Gap, Kind
from gistnlp.documents.document import Document
from gistnlp.documents.formats.json.syntax import string_sentences, unescaped, value_end, walk
from gistnlp.documents.places import Lines
from gistnlp.language import Span

_TEXT_KEYS = ('"content"', '"text"', '"parts"')
_LONGEST_WRAPPER = 200
"""The other keys of a request that holds `messages` are kept if they take no more characters."""


def messages_in(value: Any) -> list[dict[str, Any]]:
    """The messages, if a JSON value is a list of them or a request that holds one."""
    items = value.get("messages") if isinstance(value, dict) else value
    are_messages = isinstance(items, list) and all(
        isinstance(item, dict)
        and isinstance(item.get("role"), str)
        and {"content", "parts", "tool_calls"} & item.keys()
        for item in items
    )
    return list(items or ()) if are_messages else []


class _MessageGap(Gap):
    """A mark is not a message, so it is written inside a text. A kept message keeps all of its other fields."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.messages: list[tuple[range, int]] = []
        """For each block, the blocks of its message, and where that ends."""
        self.head = self.tail = self.space = ""

    def between(self, lines: Lines, before: Edge, after: Edge, detail: Detail) -> str:
        if before.number == after.number:
            return f" {MARK} "
        own = self.messages[after.number][0]
        is_marked = before.offset < before.block.end or before.number + 1 < own.start
        if before.number in own:
            return self._mark(before, is_marked) + self._emptied(lines, range(before.number + 1, after.number))
        rest, opening = self._rest(lines, before), self._emptied(lines, range(own.start, after.number))
        return f"{self._mark(before, is_marked)}{rest},{self.space}{opening}"

    def opening(self, lines: Lines, after: Edge, detail: Detail) -> str:
        return self.head + self._emptied(lines, range(self.messages[after.number][0].start, after.number))

    def closing(self, lines: Lines, before: Edge, detail: Detail) -> str:
        return self._mark(before, before.offset < before.block.end) + self._rest(lines, before) + self.tail

    @staticmethod
    def _mark(before: Edge, is_marked: bool) -> str:
        return f" {MARK}" * bool(is_marked and before.block.kind.split)

    def _rest(self, lines: Lines, before: Edge) -> str:
        own, end = self.messages[before.number]
        return self._emptied(lines, range(before.number + 1, own.stop)) + lines.text[self.blocks[own[-1]].end : end]

    def _emptied(self, lines: Lines, numbers: range) -> str:
        return "".join(lines.text[self.blocks[one].start : self.blocks[one].prefix_end] + MARK for one in numbers)


def chat_document(text: str, messages: list[dict[str, Any]]) -> Document:
    """A block for each text of a message, whose prefix is the JSON before it. A message without one is a block."""
    gap, spans = _MessageGap(), _message_spans(text)
    spoken, silent = Kind("turn", gap, string_sentences), Kind("call", gap, is_verbatim=True)
    head, tail = text[: spans[0][0]].lstrip(), text[spans[-1][1] :].rstrip()
    is_small = head.startswith("[") or len(head + tail) <= _LONGEST_WRAPPER
    gap.space = head[len(head.rstrip()) :]
    gap.head, gap.tail = (head, tail) if is_small else (f'{{"{MARK}":"{MARK}","messages":[{gap.space}', "]}")
    decoded, readable, done, firsts = unescaped(text), [], 0, []
    for (start, end), message in zip(spans, messages, strict=True):
        texts, first = _texts(text, start), len(gap.blocks)
        for (opening, closing), position in zip(texts, [start, *(stop for _, stop in texts)], strict=False):
            gap.blocks.append(Block(spoken, position, closing, opening - position))
            label = f"{message['role'][: opening - position - 2]}: " * (position == start)
            readable += [label.rjust(opening - done), decoded[opening:closing]]
            done = closing
        if not texts:
            gap.blocks.append(Block(silent, start, end))
            readable += [" " * (start - done), decoded[start:end]]
            done = end
        firsts.append(first)
        gap.messages += [(range(first, len(gap.blocks)), end)] * (len(gap.blocks) - first)
    for call, *results in _exchanges(messages):
        for number in (call, *results):
            needs = tuple(firsts[other] for other in (results if number == call else [call]))
            for index in gap.messages[firsts[number]][0]:
                gap.blocks[index] = gap.blocks[index]._replace(needs=needs)
    return Document(text, tuple(gap.blocks), decoded="".join(readable).ljust(len(text)))


def _message_spans(text: str) -> list[Span]:
    spans: list[Span] = []

    def message(key: str, start: int, value_start: int, end: int) -> int:
        spans.append((start, value_end(text, start)))
        return spans[-1][1]

    def member(key: str, start: int, value_start: int, end: int) -> int:
        if key != '"messages"' or text[value_start] != "[":
            return end or value_end(text, value_start)
        spans.clear()
        return walk(text, value_start, message)[1]

    start = len(text) - len(text.lstrip())
    walk(text, start, message if text[start] == "[" else member)
    return spans


def _texts(text: str, start: int) -> list[Span]:
    """The contents of a message's texts, without their quotes."""
    found: list[Span] = []

    def visit(key: str, start: int, value_start: int, end: int) -> int:
        is_text = not key or key in _TEXT_KEYS
        if is_text and text[value_start] in "[{":
            return walk(text, value_start, visit)[1]
        end = end or value_end(text, value_start)
        if is_text and text[value_start] == '"' and end - value_start > 2:
            found.append((value_start + 1, end - 1))
        return end

    walk(text, start, visit)
    return found


def _exchanges(messages: list[dict[str, Any]]) -> list[list[int]]:
    """Each run of tools' results, after the message that called them."""

    def is_result(number: int) -> bool:
        content = messages[number].get("content")
        parts = content if isinstance(content, list) else []
        has_result = any(isinstance(part, dict) and part.get("type") == "tool_result" for part in parts)
        return has_result or messages[number]["role"] in ("tool", "function")

    runs = (list(run) for are_results, run in itertools.groupby(range(len(messages)), is_result) if are_results)
    return [[run[0] - 1, *run] for run in runs if run[0]]
