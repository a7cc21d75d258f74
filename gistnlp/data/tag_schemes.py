"""The schemes by which a tag for each word marks spans, such as `B-PER I-PER O`."""

from collections.abc import Sequence
from typing import Literal

TagScheme = Literal["BIO", "IOB1", "BIOUL", "BMES"]

_PREFIXES = {"BIO": "BI", "IOB1": "BI", "BIOUL": "BILU", "BMES": "BMES"}


def is_tag(tag: str, scheme: TagScheme | None = None) -> bool:
    """Whether `tag` belongs to the scheme, or by default to any of them."""
    return tag == "O" or (tag[:1] in set(_PREFIXES.get(scheme or "", "BILUMES")) and tag[1:2] in ("", "-", "_"))


def spans(tags: Sequence[str]) -> set[tuple[str, int, int]]:
    """Each span's kind, first position and last position. As in conlleval, a stray inner tag opens a span."""
    found: list[tuple[str, int, int]] = []
    is_open = False
    for position, tag in enumerate(tags):
        prefix, kind = tag[0], tag[2:]
        if is_open and prefix in "IMLE" and found[-1][0] == kind:
            found[-1] = (kind, found[-1][1], position)
        elif prefix != "O":
            found.append((kind, position, position))
        is_open = prefix in "BIM"
    return set(found)


def convert(tags: Sequence[str], scheme: Literal["BIO", "BIOUL"]) -> list[str]:
    """The tags that mark the same spans in `scheme`, from tags in any scheme."""
    single, last = "UL" if scheme == "BIOUL" else "BI"
    converted = ["O"] * len(tags)
    for kind, start, end in spans(tags):
        prefixes = single if start == end else "B" + "I" * (end - start - 1) + last
        converted[start : end + 1] = (f"{prefix}-{kind}" if kind else prefix for prefix in prefixes)
    return converted


def may_follow(previous: str, tag: str, scheme: TagScheme) -> bool:
    """Whether the scheme allows `tag` after `previous`. The edges of a sentence behave as `O` does."""
    is_open, is_same_kind = previous[0] in "BIM", previous[2:] == tag[2:]
    if tag[0] in ("B" if scheme == "IOB1" else "IMLE"):  # IOB1 writes `B` only between two spans of one kind.
        return is_open and is_same_kind
    return scheme in ("BIO", "IOB1") or not is_open
