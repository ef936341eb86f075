"""Counts across the whole history, read from the store's running totals."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from failproofai.store import schema
from failproofai.store.database import Store
from failproofai.store.filters import EARLIEST, Filter, joined, within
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
    """By policy and machine, since a whole hour. One in observe mode counts as observed, whatever else decided."""
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    query = """
        SELECT machine_id, policy, watchers, decision, effect, max(last_ts), sum(decisions)
        FROM objections WHERE hour >= ? GROUP BY 1, 2, 3, 4, 5"""
    for store in history.stores:
        rows = store.db.execute(query, (since // schema.HOUR,))
        for machine, policy, watchers, decision, effect, last_ts, count in rows:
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
    query = "SELECT machine_id, last_ts, environment, events FROM machines"
    for store in history.stores:
        for machine, *columns in store.db.execute(query):
            one, earlier = Activity(*columns), found.get(machine, Activity())
            found[machine] = max(one, earlier)._replace(events=one.events + earlier.events)
    return found


def extent(store: Store, wanted: Filter) -> tuple[int, int, int, int | None]:
    """How many events match, in how many sessions, from how many agents, and the time of the last.

    A part that lies wholly inside the period is taken at its totals; only the others' events are read.
    """
    since, until, text = wanted.since, wanted.until, wanted.on_text()
    inside = "false" if text[0] else f"first_ts >= {since} AND parts.last_ts < {until}"
    events = f"""FROM events INDEXED BY events_by_session WHERE session = parts.session AND series = parts.series
                 AND ts >= {since} AND ts < {until} AND {text[0] or "true"}"""
    period = f"series.last_ts >= {since} AND parts.last_ts >= {since} AND first_ts < {until}"
    sql, values = joined("AND", [(period, []), wanted.on_series(), within("session", "sessions", wanted.on_sessions())])
    query = f"""
        SELECT coalesce(sum(matches), 0), count(DISTINCT session), count(DISTINCT agent_id), max(last) FROM (
            SELECT session, agent_id,
                   CASE WHEN {inside} THEN parts.events ELSE (SELECT count(*) {events}) END AS matches,
                   CASE WHEN {inside} THEN parts.last_ts ELSE (SELECT max(ts) {events}) END AS last
            FROM series CROSS JOIN parts ON series.id = parts.series WHERE {sql} LIMIT -1
        ) WHERE matches"""
    total, sessions, agents, last_ts = store.db.execute(query, text[1] * 2 + values).fetchone()
    return total, sessions, agents, last_ts
