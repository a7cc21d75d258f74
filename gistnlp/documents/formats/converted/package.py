"""The ZIP archive that an office file or a book is, read within limits, and written again with changes."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.format import RawDocument
from gistnlp.errors import DataError

MAX_BYTES = 100_000_000
MAX_TREE_BYTES = 30_000_000
MAX_ELEMENTS = 1_000_000

_SAFELY = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
_NEEDED = re.compile(r"(?i).*(?:\.(?:xml|rels|css)|mimetype)")
_NOT_NEEDED = re.compile(
    r"(?:customXml|docProps|word/glossary)/.*|.*/(?:theme|header|footer|(?:webS|s)ettings|fontTable|stylesWithEffects"
    r"|calcChain|pivotCache\w+?|comments)\d*\.xml"
)


def part_name(source: str, target: str) -> str:
    """The name of the part that another refers to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target)).lstrip("/")


class Package:
    """The parts of an archive. `kind` says what it should be, as in `a DOCX file`."""

    def __init__(self, raw: RawDocument, kind: str) -> None:
        self._name, self._kind = raw.name, kind
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(raw.data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise self.damaged(error) from error
        self._parts = {part.filename: part for part in self._archive.infolist()}
        self._contents: dict[str, bytes] = {}
        self._unpacked = 0
        self.names = [name for name in self._parts if _NEEDED.fullmatch(name) and not _NOT_NEEDED.fullmatch(name)]
        """The parts that hold the content and its styles."""

    def __contains__(self, name: str) -> bool:
        return name in self._parts

    def damaged(self, cause: object) -> DataError:
        """The error for a file that cannot be read."""
        return DataError(f"{self._name} is damaged, or is not {self._kind} ({cause}). Save it again.")

    def read(self, name: str) -> bytes:
        """A part's bytes. It is read no further than its stated size, so that it cannot be a zip bomb."""
        if name not in self._contents:
            if (part := self._parts.get(name)) is None:
                raise self.damaged(f"it has no {name}")
            self._unpacked += part.file_size
            if self._unpacked > MAX_BYTES:
                raise self._too_large(f"it unpacks to more than {MAX_BYTES // 10**6} MB of XML")
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.damaged("it is compressed in an unusual way")
            try:
                with self._archive.open(part) as file:
                    self._contents[name] = file.read(part.file_size)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
                raise self.damaged(error) from error
        return self._contents[name]

    def tree(self, name: str) -> Element:
        """A part's XML."""
        try:
            return lxml.etree.fromstring(self._within_limits(name), lxml.etree.XMLParser(**_SAFELY))
        except lxml.etree.XMLSyntaxError as error:
            raise self.damaged(error) from error

    def elements(self, name: str, *tags: str) -> Iterator[Element]:
        """A part's elements with these tags, in any namespace. Each is discarded once the next is asked for."""
        source = io.BytesIO(self.read(name))
        try:
            for _, element in lxml.etree.iterparse(source, tag=[f"{{*}}{tag}" for tag in tags], **_SAFELY):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except lxml.etree.XMLSyntaxError as error:
            raise self.damaged(error) from error

    def related(self, name: str) -> dict[str, str]:
        """The parts that a part of an Office file refers to, by their ids."""
        folder, base = posixpath.split(name)
        index = posixpath.join(folder, "_rels", f"{base}.rels")
        links = self.tree(index) if index in self else ()
        return {link.get("Id"): part_name(name, link.get("Target", "")) for link in links}

    def replace(self, name: str, content: bytes | Element) -> None:
        """Change a part."""
        self._contents[name] = content if isinstance(content, bytes) else lxml.etree.tostring(content, encoding="utf-8")

    def to_bytes(self, is_wanted: Callable[[str], bool] = bool) -> bytes:
        """The archive with its changes, and without its pictures."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in filter(is_wanted, self.names):
                archive.writestr(name, self._within_limits(name))
        return copy.getvalue()

    def _within_limits(self, name: str) -> bytes:
        """A part that is small enough to be held as a tree."""
        data = self.read(name)
        if len(data) > MAX_TREE_BYTES or data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
            raise self._too_large(f"it has over {MAX_TREE_BYTES // 10**6} MB or {MAX_ELEMENTS:,} elements of XML")
        return data

    def _too_large(self, cause: str) -> DataError:
        return DataError(f"{self._name} is too large: {cause}. Split it.")
