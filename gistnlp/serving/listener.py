"""Opening a port, and answering on it until told to stop."""

import logging
import os
import signal
import socket
from typing import Any

import uvicorn
from fastapi import FastAPI

from gistnlp.errors import ConfigurationError
from gistnlp.serving.access import is_loopback

logger = logging.getLogger(__name__)

API_KEY_VARIABLE = "GISTNLP_API_KEY"


def listen(host: str, port: int, api_key: str | None) -> socket.socket:
    """A listening socket. Port 0 takes any free port. A host that other machines can reach needs an API key."""
    if not api_key and not is_loopback(host):
        raise ConfigurationError(
            f"Other machines could reach {host!r}. Set {API_KEY_VARIABLE} to a long secret that they must send, "
            "or leave out --host."
        )
    if not 0 <= port <= 65535:
        raise ConfigurationError(f"The port is {port}. It must be from 0 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise ConfigurationError(f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port.") from error
    # Accepted connections inherit this. Without it, Nagle's algorithm delays each reply's body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Tell the application first: uvicorn waits for its requests before it sends the lifespan's last event."""
        app: Any = self.config.app
        for waits in getattr(app.state, "waits", ()):
            waits.end_in(app.state.stop_seconds)
        await super().shutdown(sockets)


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the requests whose work can be relied on to end."""
    quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False}
    server = _Server(uvicorn.Config(app, ws="none", proxy_headers=False, **quiet))
    host, port = listener.getsockname()[:2]
    # uvicorn raises the signal again once it has stopped. With this handler, that is a clean exit.
    previous = signal.signal(signal.SIGTERM, server.handle_exit)
    try:
        logger.info("Serving on http://%s:%d/", f"[{host}]" if ":" in host else host, port)
        server.run([listener])
    finally:
        signal.signal(signal.SIGTERM, previous)
