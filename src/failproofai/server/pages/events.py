"""Observe → Events, and one event by itself."""

from __future__ import annotations

import json
from collections.abc import Mapping

from failproofai.server.pages import filter_form, layout
from failproofai.server.pages.layout import Visit
from failproofai.server.pages.markup import Child, Html, tag
from failproofai.server.web import HttpError, Response, cursor_after
from failproofai.store import history, summary, wire

PAGE = 50
FIELD_CHARACTERS, MOST_FIELDS = 2000, 60  # in a listing; the event's own page shows all


def listing(visit: Visit) -> Response:
    query, names = visit.query, filter_form.machine_names()
    with history.reading() as recorded:
        if not recorded.facet("type"):
            return layout.page(visit, "Events", tag("div.card", layout.first_steps(visit)))
        found = recorded.events(filter_form.wanted(query), PAGE + 1, query.cursor())
        rows = [(place, _row(place, wire.decode(line), names)) for place, line in found]
        form = filter_form.form("events", query, recorded, names, of_events=True)
    head = tag("div.event-head", (tag("span", name) for name in ("Time", "Type", "What", "Agent", "Machine")))
    nothing = layout.empty(
        "No events match", tag("p", "Widen the time, or ", tag("a", "clear the filters", href="events"), ".")
    )
    cursor = cursor_after(rows[PAGE - 1][0]) if len(rows) > PAGE else ""
    return layout.page(
        visit,
        "Events",
        form,
        tag("div.card", (head, [row for _, row in rows[:PAGE]]) if rows else nothing),
        layout.pager("events", query, cursor, "Newest", "Older"),
        lead="Newest first. Open a row to see its fields.",
    )


def one(visit: Visit) -> Response:
    with history.reading() as recorded:
        line = recorded.event(visit.query.number("id", 0))
    if not line:
        raise HttpError(404, "There is no such event. It may have been pruned.")
    event = wire.decode(line)
    body = tag("div.card", tag("div.opened", reasons(event), _fields(event, whole=True)))
    return layout.page(
        visit, "Events", body, title="Event", lead=summary.headline(event, 160), tools=_to_session(event)
    )


def reasons(event: wire.Event) -> Child:
    return [
        tag("p.reason", policy and tag("strong", policy[:200]), " ", reason[:FIELD_CHARACTERS])
        for policy, reason in summary.reasons(event)[:20]
    ]


def _row(place: tuple[int, int], event: wire.Event, names: Mapping[str, str]) -> Html:
    role, machine = summary.role(event), summary.field(event, "machine_id")
    objection = next((f"{policy}: {why}" if policy else why for policy, why in summary.reasons(event)), "")
    what = (
        role in (*wire.EFFECTS, "failed") and layout.badge(role),
        tag("strong", summary.subject(event)[:60]),
        tag("code" if event["type"].startswith(("tool", "hook")) else "span", summary.text(event)[:200]),
    )
    line = tag(
        "summary",
        layout.moment(place[0]),
        tag("span.type", event["type"][:40]),
        tag("span.what", tag("span.line", what), objection and tag("span.line.faint", objection[:240])),
        tag("span.where", event["agent_id"][:80]),
        tag("span.where", names.get(machine, machine[:80])),
    )
    links = tag("p.links", _to_session(event), tag("a.button", "Whole event", href=f"event?id={place[1]}"))
    return tag("details.event", line, tag("div.opened", _fields(event, whole=False), links))


def _fields(event: wire.Event, whole: bool) -> Html:
    pairs = []
    for name, value in list(event.items())[: None if whole else MOST_FIELDS]:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2 if whole else None)
        if not whole and len(text) > FIELD_CHARACTERS:
            text = f"{text[:FIELD_CHARACTERS]}… ({len(text):,} characters)"
        pairs.append((tag("dt", name[:200]), tag("dd", text)))
    return tag("dl.fields", pairs)


def _to_session(event: wire.Event) -> Html:
    return tag("a.button", "Open the session", href=layout.address("session", id=event["session_id"][:1000]))
