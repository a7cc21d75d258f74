"""What a request must pass before any work is done for it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gistnlp.serving.access import check_is_local, check_key
from gistnlp.serving.limits import Limits

_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")
_FILE_FACTOR = 10


class Waits:
    """Waits for what may never finish, oldest first, so that they can be cut short."""

    def __init__(self) -> None:
        self._timeouts: dict[asyncio.Timeout, None] = {}
        self._end = float("inf")

    @contextlib.asynccontextmanager
    async def until(self, deadline: float) -> AsyncIterator[None]:
        """Raise `TimeoutError` in the block at a time of the event loop's clock, or sooner if it is cut short."""
        async with asyncio.timeout_at(min(deadline, self._end)) as timeout:
            self._timeouts[timeout] = None
            try:
                yield
            finally:
                self._timeouts.pop(timeout, None)

    def keep_newest(self, count: int) -> None:
        """End all but the `count` newest waits."""
        while len(self._timeouts) > count:
            del self._timeouts[oldest := next(iter(self._timeouts))]
            if not oldest.expired():
                oldest.reschedule(0)

    def end_in(self, seconds: float) -> None:
        """Let no wait, now or later, go on for longer than this."""
        self._end = asyncio.get_running_loop().time() + seconds
        for timeout in (one for one in self._timeouts if not one.expired()):
            timeout.reschedule(min(timeout.when() or self._end, self._end))


class Guards:
    """ASGI middleware that checks a request's authorisation, its size, and the server's load, in that order.

    A request counts towards the load only once its body has arrived, so stalled uploads keep no one out.
    """

    def __init__(self, app: ASGIApp, api_key: str | None, limits: Limits, uploads: Waits) -> None:
        self._app, self._api_key, self._limits, self._uploads = app, api_key, limits, uploads
        self._admitted = 0  # Only the event loop's thread touches it.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"].removeprefix(scope.get("root_path", ""))
        max_bytes = self._limits.max_bytes * (_FILE_FACTOR if path == "/read" else 1)
        deadline, size, is_admitted = asyncio.get_running_loop().time() + self._limits.upload_seconds, 0, False

        async def limited() -> Message:
            nonlocal size, is_admitted
            if is_admitted:
                return await receive()
            message = await self._next_part(receive, deadline)
            _check_size(size := size + len(message.get("body", b"")), max_bytes)
            if not message.get("more_body"):
                self._check_load()
                self._admitted, is_admitted = self._admitted + 1, True
            return message

        try:
            if not self._api_key:
                check_is_local(headers, (scope.get("client") or [""])[0])
            elif path not in _OPEN_PATHS:
                check_key(headers, self._api_key)
            _check_size(int(headers.get("content-length", 0)), max_bytes)
            if scope["method"] == "POST":
                self._check_load()
        except HTTPException as error:
            return await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(scope, receive, send)
        try:
            await self._app(scope, limited, send)
        finally:
            self._admitted -= is_admitted

    def _check_load(self) -> None:
        if self._admitted >= (limit := self._limits.max_requests):
            detail = f"The limit of {limit} concurrent requests is reached. Try again shortly."
            raise HTTPException(503, detail, {"Retry-After": "1"})

    async def _next_part(self, receive: Receive, deadline: float) -> Message:
        """Uploads hold memory, so when there are too many, the one that has been silent longest is dropped."""
        try:
            async with self._uploads.until(deadline):
                self._uploads.keep_newest(2 * self._limits.max_requests)
                return await receive()
        except TimeoutError:
            raise HTTPException(408, "The body did not arrive in time.", {"Connection": "close"}) from None


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        detail = f"The request is over the limit of {max_bytes:,} bytes. Split it, or raise --max-bytes."
        raise HTTPException(413, detail)
