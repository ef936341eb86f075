"""Finding events and sessions in one store, in a time that does not grow with its size.

The plans are spelled out, since SQLite cannot know how few events a filter leaves. Only a search for
text has to read events that do not match.
"""

from __future__ import annotations

from failproofai.store.filters import EARLIEST, LATEST, Filter, among, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from failproofai.store.database import Store
    from failproofai.store.filters import Condition

    Place = tuple[int, int]  # a time and an id: the order of every listing, and the cursor between its pages

# Series that hold less than this share of all events are quicker to reach directly than to come across.
RARE = 1 / 50


def event_places(store: Store, wanted: Filter, limit: int, after: Place | None, oldest_first: bool) -> list[Place]:
    since, until = wanted.since, wanted.until
    terms = [wanted.on_text()]
    if after:
        since, until = (max(since, after[0]), until) if oldest_first else (since, min(until, after[0] + 1))
        terms.append((f"(ts != ? OR id {'>' if oldest_first else '<'} ?)", [*after]))
    on_series = wanted.on_series()
    index = "events_by_session" if wanted.sessions else "events_by_time"
    if on_series[0] and not wanted.sessions:
        if wanted.search or wanted.exclude:
            index = "events_by_series" if _is_rare(store, on_series) else index
        else:
            index = "events_by_series"
            if not oldest_first:
                since = max(since, _reach(store, on_series, until - 1, limit))
    if on_series[0]:
        terms.insert(0, _within("series", "series", joined("AND", [on_series, ("last_ts >= ?", [since])])))
    sessions = _within("session", "sessions", wanted.on_sessions())
    sql, values = joined("AND", [("ts >= ? AND ts < ?", [since, until]), sessions, *terms])
    way = "" if oldest_first else " DESC"
    query = f"SELECT ts, id FROM events INDEXED BY {index} WHERE {sql} ORDER BY ts{way}, id{way} LIMIT ?"
    return store.db.execute(query, (*values, limit)).fetchall()


def _reach(store: Store, on_series: Condition, before: int, limit: int) -> int:
    """A time that the newest `limit` events cannot precede: as many series have ended since. It rules most out."""
    query = f"SELECT last_ts FROM series WHERE {on_series[0]} AND last_ts < ? ORDER BY last_ts DESC LIMIT 1 OFFSET ?"
    found: int | None = store.value(query, *on_series[1], before, limit - 1)
    return EARLIEST if found is None else found


def _is_rare(store: Store, on_series: Condition) -> bool:
    query = f"SELECT total(events * ({on_series[0]} != 0)) <= total(events) * ? FROM series"
    return bool(store.value(query, *on_series[1], RARE))


def _within(column: str, table: str, condition: Condition) -> Condition:
    return (f"{column} IN (SELECT id FROM {table} WHERE {condition[0]})", condition[1]) if condition[0] else ("", [])


def session_places(store: Store, wanted: Filter, limit: int, after: Place | None) -> list[tuple[int, int, str]]:
    """The last time, row id and session id of sessions that were active in the period, latest first."""
    terms: list[Condition] = [("last_ts >= ?", [wanted.since]), wanted.on_sessions()]
    if after:
        terms.append(("last_ts <= ? AND (last_ts != ? OR id < ?)", [after[0], *after]))
    if wanted.until < LATEST:
        terms.append(("(SELECT min(first_ts) FROM parts WHERE session = sessions.id) < ?", [wanted.until]))
    plan = "" if wanted.sessions else "INDEXED BY sessions_by_time"
    if (on_series := wanted.on_series())[0]:
        sql, values = _within("series", "series", joined("AND", [on_series, ("last_ts >= ?", [wanted.since])]))
        if plan and _is_rare(store, on_series):
            plan = "NOT INDEXED"
            terms.append((f"id IN (SELECT session FROM parts WHERE {sql})", values))
        else:
            terms.append((f"EXISTS (SELECT 1 FROM parts WHERE session = sessions.id AND +{sql})", values))
    sql, values = joined("AND", terms)
    query = f"SELECT last_ts, id, session_id FROM sessions {plan} WHERE {sql} ORDER BY last_ts DESC, id DESC LIMIT ?"
    return store.db.execute(query, (*values, limit)).fetchall()


def session_parts(store: Store, session_id: str) -> list[dict[str, Any]]:
    """The totals of each series in a session, with the series' labels."""
    sql, values = among("session_id", [session_id])
    found = store.db.execute(
        "SELECT parts.*, type, agent_id, environment, machine_id, harness, effect, is_error"
        f" FROM sessions CROSS JOIN parts ON session = sessions.id CROSS JOIN series ON series.id = series WHERE {sql}",
        values,
    )
    names = [column[0] for column in found.description]
    return [dict(zip(names, row)) for row in found]


def session_ids(store: Store, prefix: str, limit: int) -> Sequence[str]:
    query = "SELECT session_id FROM sessions WHERE session_id >= ?1 AND session_id < ?1 || char(1114111)"
    return [name for (name,) in store.db.execute(f"{query} AND last_ts NOT NULL ORDER BY 1 LIMIT ?2", (prefix, limit))]


def wire_of(store: Store, event_id: int) -> bytes:
    """Empty if there is no such event."""
    return store.value("SELECT wire FROM events WHERE id = ?", event_id) or b""
