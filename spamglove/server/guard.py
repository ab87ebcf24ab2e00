"""Who may talk to the server, and how much they may send."""

import ipaddress
import secrets
import socket
from collections.abc import Iterable
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spamglove.errors import InputError

LARGEST_REQUEST = 20_000_000  # bytes
# These hold no data, and a browser must be able to open the page before it has the token.
OPEN_PATHS = frozenset(["/", "/page.js", "/page.css", "/health"])
# All that a token which may only classify opens.
_CLASSIFYING_PATHS = frozenset(
    ["/classify", "/classify/batch", "/classify/file", "/explain", "/metrics", "/openapi.json"]
)
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_TOO_LARGE = f"a request may hold at most {LARGEST_REQUEST:,} bytes; send it in parts"


class Tokens(NamedTuple):
    """The token that may do everything, and the one that may classify but not correct."""

    full: str | None = None
    classifying: str | None = None


def listen(host: str, port: int, tokens: Tokens) -> socket.socket:
    """A listening socket. Without a token, only on an address that no other machine can reach."""
    try:
        family, _, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not any(tokens) and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(f"other machines can reach {host}; set a token in SPAMGLOVE_TOKEN")
        bound = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port"
        ) from error
    # asyncio turns off Nagle's delay only on sockets that name their protocol.
    return socket.socket(family, socket.SOCK_STREAM, protocol, bound.detach())


class Guard:
    """Refuses unknown Host headers (DNS rebinding), other sites, bad tokens and large bodies."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str], tokens: Tokens) -> None:
        self._app = app
        self._hosts = {_without_port(host.encode().lower()) for host in (*_LOOPBACK_NAMES, *hosts)}
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        if refusal := self._refusal(scope["path"], headers):
            challenge = {"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else None
            return await JSONResponse({"detail": refusal[1]}, refusal[0], challenge)(
                scope, receive, send
            )
        await self._app(
            scope, _counted(receive) if b"transfer-encoding" in headers else receive, send
        )

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        name = _without_port(host)
        # A load balancer probes by address, and rebinding needs a name.
        if name not in self._hosts and not (path == "/health" and _is_address(name)):
            return 400, "this Host is not allowed; start the server with --allowed-host"
        other_site = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and path != "/"
        if other_site or (origin is not None and origin.lower().partition(b"://")[2] != host):
            return 403, "requests from other sites are refused"
        if any(self._tokens) and path not in OPEN_PATHS:
            is_full, may_classify = (_is_sent(token, headers) for token in self._tokens)
            if not (is_full or may_classify):
                return 401, "send the token as: Authorization: Bearer TOKEN"
            if not (is_full or path in _CLASSIFYING_PATHS):
                return (
                    403,
                    "this token may only classify; corrections need the server's other token",
                )
        if int(headers.get(b"content-length", 0)) > LARGEST_REQUEST:
            return 413, _TOO_LARGE
        return None


def _is_sent(token: str | None, headers: dict[bytes, bytes]) -> bool:
    sent = headers.get(b"authorization", b"")
    return bool(token) and secrets.compare_digest(sent, f"Bearer {token}".encode())


def _without_port(host: bytes) -> bytes:
    if host.startswith(b"["):
        return host[1:].partition(b"]")[0]
    return host.partition(b":")[0] if host.count(b":") == 1 else host


def _is_address(host: bytes) -> bool:
    try:
        return bool(ipaddress.ip_address(host.decode()).version)
    except ValueError:
        return False


def _counted(receive: Receive) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > LARGEST_REQUEST:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counting
