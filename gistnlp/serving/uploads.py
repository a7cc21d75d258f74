"""The file in a request: its body, or the one file of a form."""

import contextlib
from collections.abc import AsyncIterable, AsyncIterator

from fastapi import Request
from starlette.datastructures import UploadFile

from gistnlp.errors import DataError

FILE_BODY = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}}
_PART_BYTES = 1 << 20


@contextlib.asynccontextmanager
async def uploaded(request: Request) -> AsyncIterator[tuple[AsyncIterable[bytes], str | None]]:
    """The file's bytes, and its name if a form gives one."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        yield request.stream(), None
        return
    async with request.form(max_files=20, max_fields=20) as form:
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        if len(files) != 1:
            raise DataError(f"The form has {len(files)} files. Send one, as with curl -F file=@report.pdf.")
        yield _parts(files[0]), (files[0].filename or "")[-300:]


async def _parts(file: UploadFile) -> AsyncIterator[bytes]:
    while part := await file.read(_PART_BYTES):
        yield part
