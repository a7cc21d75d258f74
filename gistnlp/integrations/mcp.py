"""An MCP server with which an agent reads and searches some folders. It needs the extra `mcp`."""

import asyncio
import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from gistnlp.documents import Document
from gistnlp.documents.format import MAX_CHARACTERS
from gistnlp.documents.isolated import IsolatedReader, read_if_plain
from gistnlp.errors import ConfigurationError, DataError, UserError
from gistnlp.gist import CutOptions, Gist, SearchIndex, search
from gistnlp.gist.retrieval.store import file_stamp
from gistnlp.integrations.excerpts import Range, cut_excerpt, range_excerpt
from gistnlp.paths import StrPath
from gistnlp.version import __version__

__all__ = ["create_server"]

_READER = IsolatedReader(seconds=120, megabytes=2000, max_characters=MAX_CHARACTERS)
_CUT_TOKENS, _RANGE_TOKENS = 2000, 10_000
_HELD_FILES, _LISTED_NAMES = 3, 200


def create_server(
    folders: Sequence[StrPath], gist: Gist | None = None, *, tokenizer: str | None = None, no_ignore: bool = False
) -> MCPServer:
    """The server behind `gistnlp mcp`.

    Args:
        folders: It reads nothing outside these.
        gist: By default, the bundled detectors.
        tokenizer: Counts tokens, as in `Gist.select`.
        no_ignore: Also search what `.gitignore` and its like exclude.
    """
    files, detector = _Files(folders, no_ignore), gist or Gist.load()
    instructions = f"Reads the relevant part of long files, and searches them, in: {', '.join(map(str, files.roots))}"
    server = MCPServer("gistnlp", instructions=instructions, version=__version__, log_level="WARNING")

    async def read(
        path: Annotated[str, Field(description="A file, absolute or relative to a folder. A folder is listed.")],
        question: Annotated[str | None, Field(description="What you want to know from the file.")] = None,
        tokens: Annotated[int | None, Field(ge=1, description="The most to return: 2000, or 10000 of a range.")] = None,
        lines: Annotated[Range | None, Field(description='A range to return as it is, such as "14-320".')] = None,
        pages: Annotated[Range | None, Field(description='A range of the pages of a PDF, such as "3-4".')] = None,
    ) -> list[str]:
        """Read a long file, log or PDF without filling your context.

        With a question, it returns the parts that answer it, verbatim, and otherwise the most important parts. A gap is
        marked with …, as in "… lines 14-320 …". To read what a gap left out, call again with lines or pages.
        """
        with _as_tool_errors():
            if (lines is not None) + (pages is not None) + bool(question) > 1:
                raise ConfigurationError("Give only one of question, lines and pages.")
            if (file := files.resolve(path)).is_dir():
                return [_listing(file)]
            document, wanted = await files.document(file), pages if lines is None else lines
            size = tokens or (_CUT_TOKENS if wanted is None else _RANGE_TOKENS)
            options = CutOptions(question=question, tokens=size, tokenizer=tokenizer)
            if wanted is None:
                return await asyncio.to_thread(cut_excerpt, detector, document, options)
            return await asyncio.to_thread(
                range_excerpt, document, "page" if lines is None else "line", wanted, options
            )

    def find(
        question: Annotated[str, Field(description="A question in plain words.")],
        top: Annotated[int, Field(ge=1, le=50, description="How many passages to return.")] = 5,
    ) -> list[str]:
        """Find the passages that best answer a question, in all the folders. Each comes with its file and its place."""
        with _as_tool_errors():
            hits = search(question, index := files.index(), top, gist=detector)
        found = [
            f"{hit.passage.file}, {hit.passage.locate()} (score {100 * hit.score:.0f})\n{hit.passage.text}"
            for hit in hits
        ]
        problems = [f"{len(index.problems)} files could not be read. The first: {one}" for one in index.problems[:1]]
        return list(map(_encodable, (found or ["No passage shares a word or a subject with the question."]) + problems))

    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    server.add_tool(read, "read", annotations=hints, structured_output=False)
    server.add_tool(find, "search", annotations=hints, structured_output=False)
    return server


class _Files:
    """The files of the folders, and no others."""

    def __init__(self, folders: Sequence[StrPath], no_ignore: bool) -> None:
        self.roots, self._no_ignore = [Path(os.path.realpath(os.path.expanduser(one))) for one in folders], no_ignore
        for folder, root in zip(folders, self.roots, strict=True):
            if not root.is_dir():
                raise ConfigurationError(f"{folder} is not a folder. Name the folders that the agent may read.")
        self._held: dict[tuple[Path, str | None], Document] = {}
        self._index: SearchIndex | None = None

    def resolve(self, name: str) -> Path:
        """The real path of a visible file or folder. The error does not tell what exists outside."""
        bases = [*self.roots, *(root.parent for root in self.roots)]
        for path in (Path(os.path.realpath(base / name)) for base in bases if "\0" not in name):
            inner = [path.relative_to(root).parts for root in self.roots if path.is_relative_to(root)]
            is_visible = any(not any(part.startswith(".") for part in parts) for parts in inner)
            if is_visible and (os.path.isfile(path) or os.path.isdir(path)):
                return path
        raise DataError(f"There is no file {name!r} in {', '.join(map(str, self.roots))}. Hidden files are not read.")

    async def document(self, path: Path) -> Document:
        """A file's document. The last few are held, since an agent returns to a file for its gaps."""
        key = (path, file_stamp(os.fsencode(path)))
        if (document := self._held.pop(key, None) or await asyncio.to_thread(read_if_plain, path)) is None:
            with path.open("rb") as file:
                document = await _READER.read(file, str(path))
        self._held = dict([*self._held.items(), (key, document)][-_HELD_FILES:])
        return document

    def index(self) -> SearchIndex:
        """The index of the folders as they are now."""
        if self._index:
            self._index.update()
        self._index = self._index or SearchIndex(self.roots, no_ignore=self._no_ignore)
        return self._index


def _listing(folder: Path) -> str:
    names = sorted(one.name + "/" * one.is_dir() for one in folder.glob("[!.]*") if not one.is_symlink())
    more = [f"… {len(names) - _LISTED_NAMES} more"] * (len(names) > _LISTED_NAMES)
    return _encodable("\n".join(names[:_LISTED_NAMES] + more))


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()


@contextlib.contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        raise ToolError(_encodable(str(error))) from error
