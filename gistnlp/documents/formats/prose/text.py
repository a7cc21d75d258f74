"""The format of any text that no other format accepts."""

from gistnlp.documents.conversations.labels import speaker_labels
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.formats.prose.markdown import MarkdownReader, is_markdown
from gistnlp.documents.formats.prose.outline import Outline
from gistnlp.documents.formats.prose.papers import with_asides
from gistnlp.documents.formats.prose.plain import add_plain
from gistnlp.documents.kinds import HEADING
from gistnlp.documents.places import Places
from gistnlp.language import detect_language, language_rules


@Format.register("text")
class Text(Format):
    """Prose: plain text, Markdown, reStructuredText, and conversations in any chat layout."""

    suffixes = (".txt", ".md", ".markdown", ".mdx", ".rst")
    priority = 0

    def claims(self, raw: RawDocument) -> bool:
        return raw.suffix in self.suffixes[1:]  # Any kind of output is saved as .txt.

    def read(self, raw: RawDocument) -> Document:
        return prose_document(raw.text, raw.language)


def prose_document(text: str, language: str = "", markdown: bool | None = None) -> Document:
    """The blocks of prose. Whether it is `markdown`, and its language, are detected unless they are given."""
    language = language or detect_language(text)
    outline = Outline(text.replace("\r\n", " \n").replace("\r", "\n"), language_rules(language))  # At the same offsets.
    turns = speaker_labels(outline.text)
    if is_markdown(outline.text) if markdown is None else markdown:
        MarkdownReader(outline, turns).read()
    else:
        add_plain(outline, 0, len(text), turns)
    return outlined_document(text, outline, language)


def outlined_document(text: str, outline: Outline, language: str, places: Places | None = None) -> Document:
    """The document whose blocks an outline holds. A heading that is above all the rest is its title."""
    blocks, title = with_asides(text, outline.blocks), outline.title
    if not title and blocks and blocks[0].kind is HEADING and all(block.heading is not None for block in blocks[1:]):
        title = outline.text[blocks[0].prefix_end : blocks[0].end].partition("\n")[0].strip("#* ")
    return Document(text, blocks, places=places, title=title, language=language, hidden=tuple(outline.hidden))
