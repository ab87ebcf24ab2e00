"""Who may talk to the server, and how much they may send."""

import ipaddress
import secrets
import socket
from collections.abc import Container, Iterable
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spamglove.errors import InputError

LARGEST_REQUEST = 20_000_000  # bytes
# A phone's store or XML backup is mostly indexes and attachments, and waits on disk, not in memory.
LARGE_FILE_FORMATS = {"application/vnd.sqlite3": "sqlite", "application/xml": "xml"}
_LARGEST_FILE = 1_000_000_000
_LARGEST_TO_GROUP = 60_000_000  # the texts of a whole file, which cannot be sent in parts
# All that a token which may only classify opens.
_CLASSIFYING_PATHS = frozenset(
    [
        "/classify",
        "/classify/batch",
        "/classify/file",
        "/explain",
        "/campaigns",
        "/metrics",
        "/openapi.json",
    ]
)
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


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

    def __init__(
        self, app: ASGIApp, hosts: Iterable[str], tokens: Tokens, open_paths: Container[str]
    ) -> None:
        self._app, self._open_paths = app, open_paths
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
        if b"transfer-encoding" in headers:
            receive = _counted(receive, _largest(scope["path"], headers))
        await self._app(scope, receive, send)

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        name = _without_port(host)
        # A load balancer probes by address, and rebinding needs a name.
        if name not in self._hosts and not (path == "/health" and _is_address(name)):
            return 400, "this Host is not allowed; start the server with --allowed-host"
        other_site = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and path != "/"
        if other_site or (origin is not None and origin.lower().partition(b"://")[2] != host):
            return 403, "requests from other sites are refused"
        if any(self._tokens) and path not in self._open_paths:
            is_full, may_classify = (_is_sent(token, headers) for token in self._tokens)
            if not (is_full or may_classify):
                return 401, "send the token as: Authorization: Bearer TOKEN"
            if not (is_full or path in _CLASSIFYING_PATHS):
                return (
                    403,
                    "this token may only classify; corrections need the server's other token",
                )
        if int(headers.get(b"content-length", 0)) > (largest := _largest(path, headers)):
            return 413, _too_large(largest)
        return None


def _largest(path: str, headers: dict[bytes, bytes]) -> int:
    media_type = headers.get(b"content-type", b"").decode("latin-1")
    if path == "/classify/file" and media_type in LARGE_FILE_FORMATS:
        return _LARGEST_FILE
    return _LARGEST_TO_GROUP if path == "/campaigns" else LARGEST_REQUEST


def _too_large(largest: int) -> str:
    return f"a request may hold at most {largest:,} bytes; send it in parts"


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


def _counted(receive: Receive, largest: int) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > largest:
            raise HTTPException(413, _too_large(largest))
        return message

    return counting
