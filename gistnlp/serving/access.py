"""Who may call the server: whoever has the API key or, if there is none, this machine's own programs and page."""

import functools
import hmac
import ipaddress
import re
from collections.abc import Iterator

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

_CALLER_HEADERS = ("x-forwarded-for", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip")
_NEEDS_KEY = "To serve other machines, set GISTNLP_API_KEY."


@functools.lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether a name or an address, with or without a port, can only mean this machine. Nothing is looked up."""
    host = re.sub(r"^([^:]*|\[.*\]):\d+$", r"\1", host).strip("[]").lower().removeprefix("::ffff:")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_key(headers: Headers, api_key: str) -> None:
    """Reject a request without the key."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), api_key.encode()):
        detail = "The API key is missing or wrong. Send it in the header Authorization: Bearer KEY."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def check_is_local(headers: Headers, peer: str) -> None:
    """Reject other machines, even behind a proxy here, and other sites' pages, even by DNS rebinding."""
    values: dict[str, list[str]] = {}
    for name, value in headers.items():
        values.setdefault(name, []).append(value)
    callers = [*_listed(values, *_CALLER_HEADERS), *_forwarded(values, "for")]
    is_unnamed = not callers and "via" in values
    is_address = "." in peer or ":" in peer  # A Unix socket's peer has none.
    if not all(map(is_loopback, callers + [peer] * is_address)) or is_unnamed:
        raise HTTPException(403, f"The request is not known to come from this machine. {_NEEDS_KEY}")
    hosts = [headers.get("host", ""), *_listed(values, "x-forwarded-host"), *_forwarded(values, "host")]
    if not all(map(is_loopback, hosts)):
        raise HTTPException(403, f"The Host header must be localhost or a loopback address. {_NEEDS_KEY}")
    if "origin" in values:
        site = headers["origin"].partition("://")[2]
        # A proxy may rewrite Host and say nothing, but the browser still says whether the page is the server's own.
        if site not in hosts and not (is_loopback(site) and headers.get("sec-fetch-site") == "same-origin"):
            raise HTTPException(403, "The Origin header names another site. Only this server's own page may call it.")


def _listed(headers: dict[str, list[str]], *names: str) -> Iterator[str]:
    return (item.strip() for name in names for value in headers.get(name, ()) for item in value.split(","))


def _forwarded(headers: dict[str, list[str]], key: str) -> Iterator[str]:
    """The values of one key of RFC 7239's header."""
    pairs = (pair.partition("=") for item in _listed(headers, "forwarded") for pair in item.split(";"))
    return (value.strip(' "') for name, _, value in pairs if name.strip().lower() == key)
