"""HTTP to an address that the user named: verified TLS, no redirects, and no wait without an end."""

from __future__ import annotations

import http.client
import json
import os
import socket
import threading
import time
import urllib.request
from urllib.parse import urlsplit

from failproofai import __version__
from failproofai.delivery.destinations import BODY_LIMIT, Endpoint
from failproofai.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SILENCE_SECONDS = 30.0
PROBE_SECONDS = 10.0
REQUEST_SECONDS = 600.0  # for a server that keeps a request alive a byte at a time
CHUNK = 256 << 10  # the silence limit applies to each write, so a slow link is not taken for a dead one


class NoAnswer(Refusal):
    """No complete reply came. If the request `was_sent`, whether the server took it is unknown."""

    def __init__(self, cause: str, was_sent: bool = True, is_brief: bool = False) -> None:
        super().__init__(cause)
        self.was_sent = was_sent
        self.is_brief = is_brief  # whether to try again at once; a silence has used up enough time


class Untrusted(NoAnswer):
    """The server's certificate was refused."""


class Reply:
    def __init__(self, status: int, headers: http.client.HTTPMessage, body: bytes) -> None:
        self.status = status
        self.headers = headers
        self.body = body
        self.ok = 200 <= status < 300

    def json(self) -> dict[str, Any] | None:
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def retry_after(self) -> float:
        from email.utils import mktime_tz, parsedate_tz

        text = self.headers.get("Retry-After", "").strip()
        try:
            date = parsedate_tz(text)
            return mktime_tz(date) - time.time() if date else float(text)
        except (ValueError, OverflowError):
            return 0.0

    def trouble(self) -> str:
        """Why this is not the reply that was wanted. The body is never quoted: a server may echo the key."""
        status = f"HTTP {self.status} {http.client.responses.get(self.status, '')}".strip()
        if self.ok:
            return f"{status}, but not the reply of a collector; a login page or proxy may be in the way"
        if 300 <= self.status < 400:
            return f"{status}: redirects are never followed; connect to the final address"
        causes = {401: ": the key is unknown, revoked or expired", 403: ": the key lacks the permission"}
        return status + causes.get(self.status, "")


class Client:
    def __init__(self, endpoint: Endpoint, deadline: float = float("inf"), patience: float = REQUEST_SECONDS) -> None:
        """`deadline` is on the monotonic clock, and `patience` is the seconds allowed for each request."""
        self.patience = patience
        self.endpoint = endpoint
        self.deadline = deadline
        self.opener = _opener(endpoint)
        self.meanwhile: Callable[[], None] | None = None  # work to do while the next request is under way

    def get(self, url: str) -> Reply:
        return self._send(urllib.request.Request(url))

    def post(self, body: bytes, headers: dict[str, str]) -> Reply:
        chunks = [memoryview(body)[at : at + CHUNK] for at in range(0, len(body), CHUNK)]
        headers = {**headers, "Content-Length": str(len(body))}
        return self._send(urllib.request.Request(self.endpoint.url, chunks, headers))  # type: ignore[arg-type]

    def _send(self, request: urllib.request.Request) -> Reply:
        """The request runs in a thread that can be abandoned: a socket's timeout bounds neither DNS nor a trickle."""
        own = {"User-Agent": f"failproofai/{__version__}", "X-Request-Id": os.urandom(16).hex()}
        for name, value in {**own, **self.endpoint.headers}.items():
            request.add_header(name, value)
        outcome: list[Reply | NoAnswer] = []
        worker = threading.Thread(target=lambda: outcome.append(self._exchange(request)), daemon=True)
        patience = min(self.deadline - time.monotonic(), self.patience)
        if patience > 0:
            worker.start()
            if self.meanwhile:
                self.meanwhile()
                self.meanwhile = None
            worker.join(patience)
        result = outcome[0] if outcome else NoAnswer("no answer in the time allowed", was_sent=patience > 0)
        if isinstance(result, NoAnswer):
            raise result
        return result

    def _exchange(self, request: urllib.request.Request) -> Reply | NoAnswer:
        try:
            with self.opener.open(request, timeout=SILENCE_SECONDS) as response:
                body = response.read(BODY_LIMIT + 1)
                if len(body) > BODY_LIMIT:
                    return NoAnswer("the reply is over the limit of 8 MiB")
                if response.length:
                    return NoAnswer("the reply was cut short", is_brief=True)
                return Reply(response.status, response.headers, body)
        except NoAnswer as problem:
            return problem
        except (OSError, ValueError, http.client.HTTPException) as problem:
            cause = problem.reason if isinstance(problem, urllib.error.URLError) else problem
            if isinstance(cause, (ConnectionError, http.client.IncompleteRead)):
                return NoAnswer("the connection was broken before a whole reply came", is_brief=True)
            return NoAnswer(f"no usable answer ({cause if isinstance(cause, OSError) else type(cause).__name__})")


def _unreached(problem: OSError) -> NoAnswer:
    if cause := getattr(problem, "verify_message", None):
        return Untrusted(f"its certificate was refused ({cause}); name a private CA with --ca-file", was_sent=False)
    is_brief = not isinstance(problem, socket.timeout)
    return NoAnswer(f"no answer ({problem.strerror or problem})", was_sent=False, is_brief=is_brief)


def _opener(endpoint: Endpoint) -> urllib.request.OpenerDirector:
    """Built by hand, because the stock opener follows redirects."""
    opener = urllib.request.OpenerDirector()
    if urlsplit(endpoint.url).scheme == "http":  # loopback only, and never by proxy: the key would travel in clear
        opener.add_handler(_Handler(http.client.HTTPConnection))
        return opener
    import ssl

    try:
        context = ssl.create_default_context(cafile=endpoint.ca_file or None)
    except OSError as problem:
        cause = "it holds no PEM certificate" if isinstance(problem, ssl.SSLError) else problem.strerror
        raise Refusal(f"the CA file {endpoint.ca_file} cannot be used: {cause}") from None
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(_Handler(http.client.HTTPSConnection, context=context))
    return opener


class _Handler(urllib.request.AbstractHTTPHandler):
    """Tells a request that never left from one that may have arrived.

    It also reads the reply of a server that refuses a body early and hangs up, as proxies do with 401 and 413.
    """

    def __init__(self, connection: Any, **options: object) -> None:
        super().__init__()

        class Connection(connection):  # type: ignore[misc]
            hung_up = False

            def connect(self) -> None:
                try:
                    super().connect()
                except OSError as problem:
                    raise _unreached(problem) from None

            def send(self, data: object) -> None:
                if self.hung_up:  # OpenSSL refuses a different write after one that failed
                    return
                try:
                    super().send(data)
                except OSError as problem:
                    self.hung_up = isinstance(problem, ConnectionError) or type(problem).__name__ == "SSLEOFError"
                    if not (self.hung_up and isinstance(data, memoryview)):
                        raise

        self.connection = Connection
        self.options = options

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(self.connection, request, **self.options)

    https_open = http_open
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_
