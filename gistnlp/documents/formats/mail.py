"""Email: each message's body under its sender, date and subject, with quoted mail ranked last."""

import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument, format_named
from gistnlp.documents.formats.prose import prose_document
from gistnlp.documents.kinds import HEADER
from gistnlp.documents.places import Place
from gistnlp.language import Span
from gistnlp.patterns import deferred

if TYPE_CHECKING:
    from email.message import EmailMessage

_SHOWN = ("From", "Date", "Subject")
_HEADERS = deferred(r"(?:From \S+ .*+\n)?((?:[!-9;-~]++:.*+\n(?:[ \t]++\S.*+\n)*+){2,}+)(?=\r?\n|[^\n]*\Z)")
_HEADER = deferred(r"^([!-9;-~]++):.*+(?:\n[ \t].*+)*+\n", re.MULTILINE)
_NEXT_MESSAGE = deferred(r"\n(?=From \S+ +\w{3},? .*\n[!-9;-~]+:)")
_IS_ENCODED = deferred(
    r"=\?\S+\?[bq]\?|^content-transfer-encoding: *[bq]|^content-type: *(?!\s|text/plain)", re.I | re.M
)
_ATTRIBUTION = deferred(
    r"""^[> ]*+(?:
        (?:On|Am|Le|El|Op)\ [^\n]{5,200}?(?:\n[^\n]{0,200}?)?(?:wrote|écrit\ ?|escribió|(?:schrieb|schreef)[^\n]*):
      | (?:(?:-{3,}[\w\ ]+-{3,}|_{10,})\s*+)?\*?From:.*+(?:\n[>\ ]*+\*?(?:Sent|Date|To|Cc|Subject):.*+){2,}+
      | --\ (?=\r?$)
    )\r?$""",
    re.MULTILINE | re.VERBOSE,
)
_QUOTED = deferred(r"(?:^>.*+\n?)++", re.MULTILINE)


@Format.register("email")
class Email(Format):
    """A message or a mailbox. One that is encoded is converted, and offsets then count in the decoded text."""

    suffixes, priority = (".eml", ".mbox"), 50

    def accepts(self, raw: RawDocument) -> bool:
        headers = _HEADERS.match(raw.opening)
        names = {name.lower() for name in _HEADER.findall(headers[1])} if headers else set()
        return "received" in names or ("from" in names and not names.isdisjoint(["subject", "to", "message-id"]))

    def read(self, raw: RawDocument) -> Document:
        messages = _NEXT_MESSAGE.split(raw.text)
        is_encoded = any((found := _HEADERS.match(one)) and _IS_ENCODED.search(found[1]) for one in messages)
        if is_encoded:
            sources = (
                [raw.data] if raw.data and len(messages) == 1 else [one.encode(errors="replace") for one in messages]
            )
            messages = [_decoded(source, raw.warnings) for source in sources]
        mail, starts = _Mail("\n".join(messages), raw.language), itertools.accumulate(len(one) + 1 for one in messages)
        subjects = [
            (end - len(one) - 1, mail.add(end - len(one) - 1, end - 1))
            for one, end in zip(messages, starts, strict=True)
        ]
        places = tuple((start, Place(section=subject)) for start, subject in subjects) if is_encoded else None
        title = subjects[0][1] if len(subjects) == 1 else ""
        return Document(mail.text, tuple(mail.blocks), places=places, title=title, hidden=tuple(mail.hidden))


def _decoded(source: bytes, warnings: list[str]) -> str:
    import email.policy

    message: EmailMessage = email.message_from_bytes(source, policy=email.policy.default)
    headers = "".join(f"{name}: {' '.join(str(message.get(name, '')).split())}\n" for name in _SHOWN)
    if names := [part.get_filename() or part.get_content_type() for part in message.iter_attachments()]:
        warnings.append(f"These attachments are not read: {', '.join(names)}.")
    if (body := message.get_body(("plain", "html"))) is None:
        return headers
    try:
        text = body.get_content()
    except LookupError:
        warnings.append(f"The character set {body.get_content_charset()!r} is unknown, so the body is not read.")
        return headers
    if body.get_content_subtype() == "html":
        text = format_named("html").read(RawDocument(text)).text
    return f"{headers}\n" + text.replace("\r\n", "\n")


class _Mail:
    def __init__(self, text: str, language: str) -> None:
        self.text, self._language = text, language
        self.blocks: list[Block] = []
        self.hidden: list[Span] = []

    def add(self, start: int, end: int) -> str:
        """Add one message's blocks, and return its subject."""
        shown: dict[str, int] = {}
        if headers := _HEADERS.match(self.text, start, end):
            self.hidden += [(start, headers.start(1))] * (start < headers.start(1))
            for header in _HEADER.finditer(self.text, *headers.span(1)):
                if (name := header[1].title()) in _SHOWN and header[0].partition(":")[2].strip():
                    shown[name] = self._add_header(header, None)
                else:
                    self.hidden.append(header.span())
            start = headers.end()
        sender, first = shown.get("From"), len(self.blocks)
        for index in set(shown.values()) - {sender}:
            self.blocks[index] = self.blocks[index]._replace(heading=sender, is_aside=True)
        attributions = list(_ATTRIBUTION.finditer(self.text, start, end))
        for above, below in zip([None, *attributions], [*attributions, None], strict=True):
            heading = self._add_header(above, sender) if above else sender
            parts = list(self._parts(above.end() if above else start, below.start() if below else end))
            has_marks = any(is_quoted for _, is_quoted in parts)  # Then what lacks them is the sender's own.
            for span, is_quoted in parts:
                is_aside = is_quoted or (above is not None and not has_marks)
                self._add_prose(span, heading if is_aside else sender, is_aside)
        wants = tuple(sorted(shown.values()))
        self.blocks[first:] = [block if block.wants else block._replace(wants=wants) for block in self.blocks[first:]]
        subject = self.blocks[shown["Subject"]] if "Subject" in shown else None
        return " ".join(self.text[subject.start : subject.end].partition(":")[2].split()) if subject else ""

    def _add_header(self, match: re.Match[str], heading: int | None) -> int:
        end = match.start() + len(match[0].rstrip())
        self.blocks.append(Block(HEADER, match.start(), end, heading=heading, leads=True, is_aside=heading is not None))
        return len(self.blocks) - 1

    def _parts(self, start: int, end: int) -> Iterator[tuple[Span, bool]]:
        for quotation in _QUOTED.finditer(self.text, start, end):
            yield from [((start, quotation.start()), False), (quotation.span(), True)]
            start = quotation.end()
        yield (start, end), False

    def _add_prose(self, span: Span, heading: int | None, is_aside: bool) -> None:
        part, shift, base = prose_document(self.text[slice(*span)], self._language or "en"), span[0], len(self.blocks)
        self.hidden += [(start + shift, end + shift) for start, end in part.hidden]
        for block in part.blocks:
            wants = block.wants
            self.blocks.append(
                block._replace(
                    start=block.start + shift,
                    end=block.end + shift,
                    needs=tuple(index + base for index in block.needs),
                    heading=heading if block.heading is None else block.heading + base,
                    wants=range(wants[0] + base, wants[-1] + base + 1) if wants else (),
                    is_aside=is_aside or block.is_aside,
                )
            )
