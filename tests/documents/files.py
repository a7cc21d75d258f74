"""Small PDF and office files, written byte by byte."""

import io
import zipfile

FONTS = "/F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 /fi] >> >> "
FONTS += "/M << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
OFFICE = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OFFICE}/officeDocument/2006/relationships"


def pdf(pages, trailer="", page_entries="", catalogue="", extra=()):
    """Each page is a string of drawing operators, or a list of those and of the arguments of `drawn`.

    The first of the `extra` objects has the number 3.
    """
    first = 3 + len(extra)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        *extra,
    ]
    for page in pages:
        content = (
            page if isinstance(page, str) else "\n".join(one if isinstance(one, str) else drawn(*one) for one in page)
        )
        resources = f"/MediaBox [0 0 612 792] /Resources << /Font << {FONTS} >> >> {page_entries}"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    ending = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + ending).encode("latin-1")


def drawn(height, size, text, left=72, font="F"):
    return f"BT /{font} {size} Tf {left} {height} Td ({text}) Tj ET"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def relationships(**targets):
    """Each keyword is an id that starts with the type, as in `slide2="slides/b.xml"`."""
    links = (
        f'<Relationship Id="{name}" Type="{RELATIONSHIPS}/{name.rstrip("0123456789")}" Target="{target}"/>'
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(links)}</Relationships>'


def docx(body, embedded="", **parts):
    """`parts` may hold the contents of `footnotes`, `styles` and `numbering`. `embedded` is aFChunk's HTML."""
    names = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}"'
    links = relationships(aFChunk="part.html", **{name: f"{name}.xml" for name in parts})
    parts["document"] = f"<w:body>{body}</w:body>"
    xml = {f"word/{name}.xml": f"<w:{name} {names}>{content}</w:{name}>" for name, content in reversed(parts.items())}
    return zipped(xml | {"word/_rels/document.xml.rels": links, "word/part.html": embedded})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def xlsx(sheets, hidden=()):
    """`sheets` holds each one's XML by its name. Style 1 is a percentage, and style 2 has five digits."""
    names = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}"'
    entries = "".join(
        f'<sheet name="{name}" r:id="worksheet{at}" state="{"hidden" if name in hidden else "visible"}"/>'
        for at, name in enumerate(sheets, start=1)
    )
    links = {f"worksheet{at}": f"worksheets/{at}.xml" for at in range(1, len(sheets) + 1)}
    formats = '<numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>'
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 10, 164))
    parts = {
        "_rels/.rels": relationships(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f"<workbook {names}><sheets>{entries}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relationships(styles="styles.xml", **links),
        "xl/styles.xml": f"<styleSheet {names}>{formats}<cellXfs>{styles}</cellXfs></styleSheet>",
    }
    for part, content in zip(links.values(), sheets.values(), strict=True):
        parts[f"xl/{part}"] = f"<worksheet {names}>{content}</worksheet>"
    return zipped(parts)


def pptx(slides, hidden=()):
    """Each slide is the XML of its shapes."""
    names = (
        f'xmlns:p="{OFFICE}/presentationml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:r="{RELATIONSHIPS}"'
    )
    links = {f"slide{at}": f"slides/{at}.xml" for at in range(1, len(slides) + 1)}
    entries = "".join(f'<p:sldId id="{256 + at}" r:id="{name}"/>' for at, name in enumerate(links))
    parts = {
        "_rels/.rels": relationships(officeDocument="ppt/presentation.xml"),
        "ppt/presentation.xml": f"<p:presentation {names}><p:sldIdLst>{entries}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relationships(**links),
    }
    for at, shapes in enumerate(slides, start=1):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts[f"ppt/slides/{at}.xml"] = f'<p:sld {names} show="{int(at not in hidden)}">{tree}</p:sld>'
    return zipped(parts)
