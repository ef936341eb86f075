"""OpenCode's database, as of 1.19.5. A message and its parts are updated in place until the message is complete."""

from __future__ import annotations

import os

from failproofai.harnesses.reader import Reader, data_folder
from failproofai.harnesses.trace import Trace, digest, field, parse_json, text_of, tokens_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

    from failproofai.harnesses.reader import Record

USAGE = ("input", "output", "read", "write")


class OpenCode(Reader):
    name = "opencode"
    stores = (".local/share/opencode",)

    def homes(self) -> list[str]:
        return [os.path.join(f"{data_folder()}/opencode", os.environ.get("OPENCODE_DB", ""))]

    def wants(self, path: str) -> bool:
        return os.path.basename(path).startswith("opencode") and path.endswith(".db")

    def is_database(self, path: str) -> bool:
        return True

    def sessions(self, database: sqlite3.Connection) -> Iterable[Record]:
        return database.execute(
            """SELECT id, directory, parent_id, size, changes, active FROM session JOIN (
                SELECT session_id, count(*) AS size, total(time_updated % 1000003) AS changes,
                       max(time_updated) AS active
                FROM (SELECT session_id, time_updated FROM part UNION ALL SELECT session_id, time_updated FROM message)
                GROUP BY 1
            ) ON session_id = id ORDER BY time_created"""
        )

    def enter(self, path: str, session: Record, trace: Trace) -> None:
        trace.enter(session["id"], session["directory"], parent_session_id=session["parent_id"])

    def rows(self, database: sqlite3.Connection, session: Record, start: int) -> Iterable[Record]:
        """Each message's parts, then the message itself with no part. They all have the message's position."""
        messages = database.execute(
            "SELECT rowid AS position, id AS mark, data AS message FROM message"
            " WHERE session_id = ? AND rowid >= ? ORDER BY rowid",
            (session["id"], start),
        )
        query = "SELECT id, time_created, data AS part FROM part WHERE message_id = ? ORDER BY id"
        for message in messages:
            for part in database.execute(query, (message["mark"],)):
                yield {**message, **part}
            yield message

    def read(self, record: Record, trace: Trace) -> None:
        message = parse_json(record["message"])
        is_user, completed = message.get("role") == "user", field(message, "time", "completed")
        trace.session.model = words(message.get("modelID") or field(message, "model", "modelID"))
        trace.position = {"opencode_part_id": record.get("id", record["mark"])}
        trace.unfinished = not (is_user or completed)
        # A fork copies messages under new ids, so they go by their time and content. Subagents may start together.
        scope = trace.session.id if trace.session.extras else trace.session.cwd
        key = f"{scope}:{field(message, 'time', 'created') or record['mark']}"
        if "part" in record:
            _read_part(parse_json(record["part"]), key, record["time_created"], is_user, trace)
        elif completed:
            trace.begin(f"{key}:{completed}:{digest(message.get('tokens'))}", completed)
            trace.spent(
                tokens_of({**(message.get("tokens") or {}), **(field(message, "tokens", "cache") or {})}, USAGE)
            )
            if error := message.get("error"):
                trace.error("error", field(error, "data", "message") or field(error, "name"))


def _read_part(part: Record, key: str, written: int, is_user: bool, trace: Trace) -> None:
    kind = part.get("type")
    if kind == "text" and not part.get("synthetic"):
        trace.begin(f"{key}:{digest(part.get('time') or part['text'])}", field(part, "time", "start") or written)
        if is_user:
            trace.prompt(text_of(part["text"]))
        elif field(part, "time", "end") or not trace.unfinished:
            trace.reply(text_of(part["text"]))
    elif kind == "tool" and (state := part["state"])["status"] != "pending":  # a pending call has no input yet
        trace.begin(f"{key}:{part.get('callID')}:call", field(state, "time", "start") or written)
        trace.call(part.get("callID"), part.get("tool"), state.get("input"))
        if state["status"] in ("completed", "error"):
            trace.begin(f"{key}:{part.get('callID')}:result", field(state, "time", "end"))
            failed = state["status"] == "error" or field(state, "metadata", "exit")
            trace.result(part.get("callID"), text_of(state.get("output") or state.get("error")), failed)


READER = OpenCode()
