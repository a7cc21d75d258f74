"""Word processors' files, spreadsheets and slides. anydoc is imported only when one is read.

anydoc resolves numbering, fields, equations, merged cells and number formats. It keeps hidden text and loses raised
digits, symbols and locations, so each format first rewrites those in a copy of the file.
"""

from typing import ClassVar

from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.errors import DataError

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _Zipped(Format):
    is_binary = True
    sign: ClassVar[bytes]
    """What the archive's index or its first part holds."""

    def accepts(self, raw: RawDocument) -> bool:
        if raw.suffix in self.suffixes and raw.data.startswith(_OLD_OFFICE):
            raise DataError(
                f"{raw.name} has a password, or is in Office's old format. "
                f"Save it as {self.suffixes[0][1:].upper()} without a password."
            )
        if not raw.data.startswith(_ZIP):
            return False
        index = max(0, raw.data.rfind(b"PK\x05\x06"))
        start = int.from_bytes(raw.data[index + 16 : index + 20], "little") if index else 0
        found = [one for one in _Zipped.__subclasses__() if one.sign in raw.data[:100] or one.sign in raw.data[start:]]
        return type(self) in found if found else raw.suffix in self.suffixes


@Format.register("docx")
class Docx(_Zipped):
    """A Word document."""

    suffixes, sign = (".docx", ".docm"), b"word/document"

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.office.word import read_word

        return read_word(raw)


@Format.register("xlsx")
class Xlsx(_Zipped):
    """An Excel workbook."""

    suffixes, sign = (".xlsx", ".xlsm"), b"xl/workbook.xml"

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.office.sheets import read_sheets

        return read_sheets(raw)


@Format.register("pptx")
class Pptx(_Zipped):
    """A PowerPoint presentation."""

    suffixes, sign = (".pptx",), b"ppt/presentation.xml"

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.office.slides import read_slides

        return read_slides(raw)


@Format.register("odt")
class Odt(_Zipped):
    """An OpenDocument text, as LibreOffice Writer saves it."""

    suffixes, sign = (".odt",), b"opendocument.text"

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.office.open_document import read_open_document

        return read_open_document(raw)


@Format.register("rtf")
class Rtf(Format):
    """Rich Text Format."""

    suffixes, is_binary = (".rtf",), True

    def accepts(self, raw: RawDocument) -> bool:
        return raw.data.startswith(rb"{\rtf")

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.office.rich_text import read_rich_text

        return read_rich_text(raw)
