"""Listening for the page's users."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from carpal.app.api import create_app
from carpal.bundle import Bundle
from carpal.errors import UserError


def serve(bundle: Bundle, host: str, port: int, names: Sequence[str], say: Callable[[str], None]) -> None:
    """Until Ctrl-C. `names` are further Host headers to accept."""
    if any("*" in name for name in names):
        raise UserError("--allow-host takes exact names. A wildcard would let any web site use the page.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --port or --host."
        ) from None
    with listener, suppress(KeyboardInterrupt):
        # Connections inherit this. Without it a reply's second packet waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        name = "localhost" if ip_address(address).is_unspecified else f"[{host}]" if ":" in host else host
        app = create_app(bundle, [name, *names])
        if not ip_address(address).is_loopback:
            say(
                "Other computers can reach this page, with no login or encryption. Put it behind a proxy that has both."
            )
        say(f"Open http://{name}:{port}/ in a browser. Ctrl-C stops it.")
        # An access log would record who asked about a patient, and when.
        config = uvicorn.Config(app, log_level="error", access_log=False, server_header=False, ws="none")
        uvicorn.Server(config).run([listener])
