"""Moving the hooks' records from the spool into the store."""

from __future__ import annotations

from failproofai import lean
from failproofai.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from failproofai.store.database import Store
    from failproofai.store.rows import Row

CHUNK_BYTES = 2 << 20
TORN_NOTE = "torn_spool_lines"


def waiting_files() -> list[str]:
    return [f"{spool.folder()}/{name}" for name in lean.list_folder(spool.folder()) if name.endswith(".jsonl")]


def drain(store: Store) -> tuple[int, int]:
    """Store every record, and return the number of new events and of torn lines.

    Call it outside any transaction: each file is deleted once its events are committed, and a kill in
    between repeats nothing. A record of a newer format raises Refusal, and its file is kept.
    """
    added = torn = 0
    for file in spool.take():
        torn_here = 0
        for rows, unreadable in _chunks(file):
            added += store.add(rows)
            torn_here += unreadable
        if torn_here:
            torn += torn_here
            with store.transaction():
                store.set_note(TORN_NOTE, torn_lines(store) + torn_here)
    return added, torn


def torn_lines(store: Store) -> int:
    """How many spool lines were ever unreadable, as after a power cut in mid-write."""
    return int(store.note(TORN_NOTE) or 0)


def peek() -> Iterator[list[Row]]:
    """The spool's events in batches, leaving it as it is. A line that is being written is passed over."""
    for path in waiting_files():
        try:
            with open(path, "rb") as file:
                yield from (rows for rows, _ in _chunks(file))
        except FileNotFoundError:  # drained meanwhile
            continue


def _chunks(file: BinaryIO) -> Iterator[tuple[list[Row], int]]:
    """Rows, with the number of lines that gave none."""
    # Imported here, so that a command which finds the spool empty starts quickly.
    from failproofai import machine
    from failproofai.store import decisions

    identity = machine.identity()
    while lines := file.readlines(CHUNK_BYTES):
        rows, torn = [], 0
        for line in filter(bytes.strip, lines):
            if not (pair := decisions.prepare(line, identity)):
                torn += 1
                # The record after a torn one was appended straight to it, on the same line.
                pair = decisions.prepare(line[line.rfind(b'{"v":') :], identity)
            rows += pair
        yield rows, torn
