"""Reading on from a cursor, in files of JSON lines and in SQLite databases."""

from __future__ import annotations

import time
import zlib
from contextlib import closing
from itertools import chain
from json import JSONDecodeError

from failproofai.capture.cursors import IDLE_SECONDS, Cursor, cursor_text
from failproofai.harnesses.reader import Unreadable, connect, decompressing
from failproofai.harnesses.trace import SECOND, Trace, digest, microseconds, parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Mapping
    from typing import Any, BinaryIO

    from failproofai.capture.sources import Problem, Source
    from failproofai.harnesses.reader import Reader, Record
    from failproofai.harnesses.trace import Entry

LINE_LIMIT = 64 << 20
PIECE_BYTES = 1 << 20
PIECE_ROWS = 50
ANCHOR_BYTES = 64 << 10
# A commit shows a moment after its write to the WAL, and no later write need follow.
COMMIT_SECONDS = 0.1


class Piece:
    """Some events, and the cursors that must be stored with them. `size` is the bytes of source that it covers."""

    def __init__(self, entries: list[Entry], cursors: dict[str, str], problems: list[Problem], size: int = 0) -> None:
        self.entries = entries
        self.cursors = cursors
        self.problems = problems
        self.size = size


def read(source: Source, cursors: Mapping[str, str], since: float) -> Iterator[Piece]:
    """What is new in a source. A fault in it is a problem of the last piece, never an exception."""
    try:
        if objection := source.reader.objection(source.path):
            yield Piece([], {source.name: cursor_text(source.signature, 0)}, [(source.path, objection, 1)], source.size)
        elif source.reader.is_database(source.path):
            yield from _read_database(source, cursors, since)
        else:
            yield from _read_file(source, Cursor(cursors.get(source.name)).details())
    except FileNotFoundError:  # moved since it was found; the next run finds it again
        return
    except Exception as fault:
        yield Piece([], {}, [(source.path, getattr(fault, "strerror", None) or str(fault) or cause(fault), 0)])


def pause(reader: Reader, trace: Trace, active: float, signature: str, **details: object) -> str:
    """The cursor for a trace that has been read to its end. Its sessions are ended if they have gone quiet."""
    if active + IDLE_SECONDS <= time.time():
        reader.settle(trace)
        trace.end()
    due = int(active + IDLE_SECONDS) + 1 if trace.is_open() else 0
    return cursor_text(signature, due, **{**details, "state": trace.state()})


def cause(fault: Exception) -> str:
    """In words that quote nothing from the transcript, which may hold secrets."""
    if isinstance(fault, (JSONDecodeError, UnicodeError)):
        return "not valid JSON"
    if isinstance(fault, RecursionError):
        return "nested too deeply"
    if isinstance(fault, KeyError):
        return f"no field {fault}"
    if isinstance(fault, (ValueError, Unreadable)):
        return str(fault).partition(": ")[0]  # Python's own messages go on to quote the value
    return "not a record of the expected shape"


def _restarted(reader: Reader, details: dict[str, Any]) -> Trace:
    """For a source that was rewritten. Its sessions have started, and perhaps ended, already."""
    return Trace(reader.name, {"sessions": details.get("state", {}).get("sessions", ())})


def _count_totals(source: Source, session: Record | None, trace: Trace, problems: list[Problem]) -> None:
    try:
        trace.spent_so_far(source.reader.totals(source.path, session))
    except Exception as fault:
        problems.append((source.path, f"token totals: {cause(fault)}", 1))


def _read_file(source: Source, details: dict[str, Any]) -> Iterator[Piece]:
    reader = source.reader
    is_compressed = source.path.endswith(".zst")
    with open(source.path, "rb", 1 << 16) as raw, decompressing(raw) if is_compressed else raw as file:
        offset, number = details.get("offset", 0), details.get("line", 0)
        if offset and not is_compressed and _anchor(file, offset) == details["anchor"]:
            trace = Trace(reader.name, details["state"])
        else:
            trace, offset, number = _restarted(reader, details), 0, 0
            raw.seek(0)
        reader.start(source.path, trace)
        reported, at_end = 0, False
        while not at_end:
            problems: list[Problem] = []
            offset, number, at_end = _read_lines(source, file, trace, offset, number, problems)
            anchor = 0 if is_compressed else _anchor(file, offset)
            place = {"offset": offset, "line": number, "anchor": anchor, "label": source.label}
            if at_end:
                _count_totals(source, None, trace, problems)
                cursor = pause(reader, trace, source.modified, source.signature, **place)
            else:
                cursor = cursor_text("", 0, **place, state=trace.state())
            done = source.size if at_end else min(raw.tell(), source.size)
            yield Piece(trace.take(), {source.name: cursor}, problems, done - reported)
            reported = done


def _anchor(file: BinaryIO, offset: int) -> int:
    """A checksum of what lies just before `offset`, where it leaves the file. A rewrite moves or changes it."""
    file.seek(max(offset - ANCHOR_BYTES, 0))
    return zlib.crc32(file.read(min(offset, ANCHOR_BYTES)))


def _read_lines(
    source: Source, file: BinaryIO, trace: Trace, offset: int, number: int, problems: list[Problem]
) -> tuple[int, int, bool]:
    """Read one piece. Returns the new offset and line number, and whether the file has no more."""
    read_record, skips, stop = source.reader.read, source.reader.skips, offset + PIECE_BYTES
    position_field = f"{trace.harness}_line_offset"
    while offset < stop:
        line = file.readline(LINE_LIMIT)
        size, is_whole = len(line), line.endswith(b"\n")
        if not is_whole and size == LINE_LIMIT:
            while line and not line.endswith(b"\n"):
                line = file.readline(PIECE_BYTES)
                size += len(line)
            if not line:
                return offset, number, True
            problems.append((source.path, f"line {number + 1}: over the limit of 64 MiB", 1))
        elif not (is_whole and line.startswith(skips)):
            record = None
            try:
                record = parse_json(line.decode("utf-8", "replace").lstrip("\ufeff"))
                trace.position = {position_field: offset}
                read_record(record, trace)
            except Exception as fault:
                has_a_record = isinstance(record, dict) or getattr(fault, "msg", "") == "Extra data"
                if not (is_whole or has_a_record):  # the rest of it is still to be written
                    return offset, number, True
                if line.strip(b"\xef\xbb\xbf \t\r\n"):
                    problems.append((source.path, f"line {number + 1}: {cause(fault)}", 1))
        offset += size
        number += line.endswith(b"\n")
    return offset, number, False


def _read_database(source: Source, cursors: Mapping[str, str], since: float) -> Iterator[Piece]:
    """Each session has its own cursor, so a wider `since` finds the older ones still unread."""
    time.sleep(min(max(source.modified + COMMIT_SECONDS - time.time(), 0), COMMIT_SECONDS))
    is_complete = True
    with closing(connect(source.path)) as database:
        sessions = list(source.reader.sessions(database))
        unreported = source.size
        for session in sessions:
            name = f"{source.name}\0{session['id']!a}"
            cursor = Cursor(cursors.get(name))
            if cursor.signature == digest(session) or (name not in cursors and _active(session, source) < since):
                continue
            for piece in _read_session(source, database, session, name, cursor.details()):
                is_complete = is_complete and all(skipped for _, _, skipped in piece.problems)
                yield piece
            unreported -= source.size // len(sessions)
            yield Piece([], {}, [], source.size // len(sessions))
    signature = source.signature if is_complete else ""
    yield Piece([], {source.name: cursor_text(signature, 0, since=since)}, [], unreported)


def _active(session: Record, source: Source) -> float:
    try:
        return min(microseconds(session["active"]) / SECOND, source.modified)
    except (ValueError, OverflowError):
        return source.modified


def _read_session(
    source: Source, database: sqlite3.Connection, session: Record, name: str, details: dict[str, Any]
) -> Iterator[Piece]:
    reader = source.reader
    problems: list[Problem] = []
    trace, rows = _resume(reader, database, session, details)
    place, is_held, signature = None, False, digest(session)
    for count, row in enumerate(rows, 1):
        trace.position = {f"{reader.name}_{reader.row_field}": row["position"]}
        try:
            if count == 1:
                reader.enter(source.path, session, trace)
            reader.read(row, trace)
        except Unreadable as fault:
            problems.append((source.path, cause(fault), 0))
            trace.unfinished, signature = True, ""
        except Exception as fault:
            problems.append((source.path, f"session {session['id']}, row {row['position']}: {cause(fault)}", 1))
        if not is_held:
            place, is_held = _place(row, session), trace.unfinished
        if count % PIECE_ROWS == 0:
            yield Piece(trace.take(), {}, problems)
            problems = []
    _count_totals(source, session, trace, problems)
    cursor = pause(reader, trace, _active(session, source), signature, place=place, label=source.label)
    yield Piece(trace.take(), {name: cursor}, problems)


def _resume(
    reader: Reader, database: sqlite3.Connection, session: Record, details: dict[str, Any]
) -> tuple[Trace, Iterator[Record]]:
    """Go on from the row that was read last, if it is still there; else from the start."""
    if place := details.get("place"):
        rows = iter(reader.rows(database, session, place[0]))
        first = next(rows, None)
        if first and _place(first, session) == place:
            return Trace(reader.name, details["state"]), chain([first], rows)
    return _restarted(reader, details), iter(reader.rows(database, session, 0))


def _place(row: Record, session: Record) -> list[object]:
    return [row["position"], digest((row["mark"], session.get("generation")))]
