"""What was typed into a form, which is not part of its page's text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from gistnlp.documents.formats.pdf.layout import Line

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_SIZE = 10


def typed_lines(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    """The values of a page's fields, and the text that was typed over it."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        text = " ".join(_value(annotation, page.formenv).split())
        if (
            text
            and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN
            and raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
        ):
            top, bottom = max(box.top, box.bottom), min(box.top, box.bottom)
            height = max((top + bottom) / 2 - 0.35 * _SIZE, top - 1.6 * _SIZE)
            yield Line(text, box.left, min(box.right, box.left + len(text) * _SIZE / 2), height, _SIZE, number)
        raw.FPDFPage_CloseAnnot(annotation)


def fill_in(lines: list[Line], value: Line) -> None:
    """Put a value into the line that it stands in, or else after the nearest line above it."""
    beside = [line for line in lines if abs(line.height - value.height) < 0.8 * line.size]
    if beside:
        host = min(beside, key=lambda line: max(value.left - line.right, 3 * (line.left - value.right), 0))
        piece = value.pieces[0]._replace(height=host.height, size=host.size)
        host.set_pieces(sorted([*host.pieces, piece], key=lambda one: one.left))
        return
    distances = [
        (line.height - value.height + max(line.left - value.right, value.left - line.right, 0), index + 1)
        for index, line in enumerate(lines)
        if line.height > value.height
    ]
    lines.insert(min(distances, default=(0, 0))[1], value)


def _value(annotation: Any, form: Any) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    if form is None:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _TYPED or is_password:
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))  # Their values may be codes.
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
    labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen]
    return ", ".join(labels) or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
