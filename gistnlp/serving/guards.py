"""What a request must pass before any work is done for it."""

import asyncio
import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")


@dataclass(frozen=True)
class Limits:
    """Limits on the size, number and duration of requests."""

    max_bytes: int = 5_000_000
    """The maximum size of a request's body."""
    max_requests: int = 64
    """How many requests may be in flight at once, whether uploading, queued or being processed."""
    threads: int = 2
    """How many requests are processed at once."""
    upload_seconds: float = 60
    """How long a body may take to arrive."""
    pattern_seconds: float = 2
    """How long the regular expressions in a request's `keep` may take to match."""


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine. Nothing is looked up."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Guards:
    """ASGI middleware that checks a request's authorisation, its size, and the server's load, in that order."""

    def __init__(self, app: ASGIApp, api_key: str | None, limits: Limits) -> None:
        self._app, self._api_key, self._limits = app, api_key, limits
        self._in_hand = 0  # Only the event loop's thread touches it.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, has_work = Headers(scope=scope), scope["method"] == "POST"
        try:
            if not self._api_key:
                _check_is_local(headers)
            elif scope["path"].removeprefix(scope.get("root_path", "")) not in _OPEN_PATHS:
                _check_key(headers, self._api_key)
            self._check_size(int(headers.get("content-length", 0)))
            if has_work and self._in_hand >= self._limits.max_requests:
                raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
        except HTTPException as error:
            return await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(scope, receive, send)
        self._in_hand += has_work
        try:
            await self._app(scope, self._limited(receive), send)
        finally:
            self._in_hand -= has_work

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_bytes:
            limit = f"{self._limits.max_bytes:,} bytes"
            raise HTTPException(413, f"The request is over the limit of {limit}. Split it, or raise --max-bytes.")

    def _limited(self, receive: Receive) -> Receive:
        """Stops a body that is too slow, or that states no length and turns out too long."""
        deadline, size = asyncio.get_running_loop().time() + self._limits.upload_seconds, 0

        async def limited() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                detail = f"The body did not arrive in {self._limits.upload_seconds:g} seconds."
                raise HTTPException(408, detail, {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return limited


def _check_is_local(headers: Headers) -> None:
    """Reject requests from other sites' pages, which a local browser could send directly or by DNS rebinding."""
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host)):
        raise HTTPException(403, "The Host header must be localhost or a loopback address, unless there is an API key.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "The Origin header names another site. Only this server's own page may call it.")


def _check_key(headers: Headers, api_key: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), api_key.encode()):
        detail = "The API key is missing or wrong. Send it in the header Authorization: Bearer KEY."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
