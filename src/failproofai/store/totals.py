"""Counts across the whole history, read from the store's running totals."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from failproofai.store import schema
from failproofai.store.filters import EARLIEST, Filter, joined
from failproofai.store.history import History


@dataclass
class Tally:
    """What one policy, or one machine, objected to: decisions by effect."""

    effects: Counter[str] = field(default_factory=Counter)
    last_ts: int = EARLIEST


class Activity(NamedTuple):
    """A machine's last event, that event's environment, and how many it has sent."""

    last_ts: int = EARLIEST
    environment: str = ""
    events: int = 0


def decisions_by_period(history: History, since: int, hours: int) -> dict[int, Counter[str]]:
    """Effects by the number of their period. The periods start at `since`, a whole hour."""
    periods: dict[int, Counter[str]] = defaultdict(Counter)
    query = "SELECT (hour - ?1) / ?2, effect, sum(decisions) FROM hours WHERE hour >= ?1 GROUP BY 1, 2"
    for store in history.stores:
        for period, effect, decisions in store.db.execute(query, (since // schema.HOUR, hours)):
            periods[period][effect] += decisions
    return periods


def objections(history: History, since: int) -> dict[tuple[str, str], Tally]:
    """By policy and machine. A policy in observe mode counts as observed, whatever else decided the call."""
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    query = """
        SELECT policy, watchers, decision, effect, machine_id, max(last_ts),
               sum((SELECT count(*) FROM events INDEXED BY events_by_series WHERE series = series.id AND ts >= ?1))
        FROM series WHERE type = 'hook_completed' AND effect NOT IN ('', 'allowed') AND last_ts >= ?1
        GROUP BY 1, 2, 3, 4, 5"""
    for store in history.stores:
        for policy, watchers, decision, effect, machine, last_ts, count in store.db.execute(query, (since,)):
            credited = [(name, "observed") for name in watchers.split("\n") if name]
            if not (watchers and decision == "allow" and effect == "observed"):
                credited.append((policy, effect))
            for name, its_effect in credited:
                tally = tallies[name, machine]
                tally.effects[its_effect] += count
                tally.last_ts = max(tally.last_ts, last_ts)
    return tallies


def machines(history: History) -> dict[str, Activity]:
    found: dict[str, Activity] = {}
    query = "SELECT machine_id, max(last_ts), environment, sum(events) FROM series WHERE events GROUP BY 1"
    for store in history.stores:
        for machine, *columns in store.db.execute(query):
            one, earlier = Activity(*columns), found.get(machine, Activity())
            found[machine] = max(one, earlier)._replace(events=one.events + earlier.events)
    return found


def extent(history: History, wanted: Filter) -> tuple[int, int, int, int | None]:
    """How many events match, in how many sessions, from how many agents, and the time of the last."""
    labels, text = wanted.on_series(), wanted.on_text()
    sql, values = joined("AND", [("series.last_ts >= ?", [wanted.since]), labels, wanted.on_sessions()])
    inside = "first_ts >= :since AND parts.last_ts < :until" if not text[0] else "false"
    events = "FROM events INDEXED BY events_by_session WHERE session = parts.session AND series = parts.series"
    events += f" AND ts >= :since AND ts < :until AND {text[0] or 'true'}"
    query = f"""
        SELECT session_id, agent_id,
               CASE WHEN {inside} THEN parts.events ELSE (SELECT count(*) {events}) END,
               CASE WHEN {inside} THEN parts.last_ts ELSE (SELECT max(ts) {events}) END
        FROM series CROSS JOIN parts ON series.id = parts.series CROSS JOIN sessions ON sessions.id = session
        WHERE {sql} AND parts.last_ts >= :since AND first_ts < :until"""
    query = query.replace(":since", str(wanted.since)).replace(":until", str(wanted.until))
    rows = [row for store in history.stores for row in store.db.execute(query, text[1] * 2 + values) if row[2]]
    sessions, agents, counts, times = zip(*rows) if rows else ((), (), (), ())
    return sum(counts), len(set(sessions)), len(set(agents)), max(times, default=None)
