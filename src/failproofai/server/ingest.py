"""`POST /v1/events`: each valid line is stored as it came, and acknowledged only after the commit."""

from __future__ import annotations

import io
import threading

from failproofai.server.web import HttpError, Request
from failproofai.store import database, rows, wire

BODIES = 16  # in memory at once
QUEUE_SECONDS = 20.0  # that a further upload waits, unread, before it is told 429

_bodies = threading.Semaphore(BODIES)
# Parsing is inside the lock too: SQLite lets go of the interpreter at every row, and a thread that
# was parsing beside it would keep it for milliseconds each time.
_writer = threading.Lock()


def receive(request: Request) -> dict[str, int]:
    """An event that was already stored counts as accepted, so that a sender may safely try again."""
    if not _bodies.acquire(timeout=QUEUE_SECONDS):
        raise HttpError(429, "too many uploads at once; try again")
    try:
        body = request.read_body(wire.BODY_LIMIT)
        with _writer:
            valid, skipped = _parse(body)
            if valid:
                with database.open_store(QUEUE_SECONDS) as store:
                    if not _came_from(store, request):
                        store.add(valid)
    finally:
        _bodies.release()
    return {"accepted": len(valid), "skipped": skipped}


def _came_from(store: database.Store, request: Request) -> bool:
    """A host may be connected to its own collector. Sending can change an event, which would then count twice."""
    mark = request.header("X-Failproofai-Upload-Mark")
    return bool(mark) and mark == store.note("upload_mark")


def _parse(body: bytes) -> tuple[list[rows.Row], int]:
    valid, skipped = [], 0
    for line in filter(bytes.strip, io.BytesIO(body.removeprefix(b"\xef\xbb\xbf"))):
        try:
            valid.append(rows.parse(line))
        except ValueError:
            skipped += 1
    return valid, skipped
