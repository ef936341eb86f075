"""Observe → Overview."""

from __future__ import annotations

from collections import Counter

from failproofai.server import deployments, machines, registry
from failproofai.server.machines import Contact
from failproofai.server.pages import charts, layout, policy
from failproofai.server.pages.layout import Visit
from failproofai.server.pages.markup import Child, Html, tag
from failproofai.server.pages.period import Period
from failproofai.server.web import Response
from failproofai.store import database, history, totals, wire

TOP_POLICIES = 6
MACHINE_COLUMNS = ("Machine", "Environment", "Last contact", "Last event", "Deployment", "#Events")


def page(visit: Visit) -> Response:
    period = Period(visit.query)
    with history.reading() as recorded:
        counts = totals.decisions_by_period(recorded, period.since, period.hours)
        objections = totals.objections(recorded, period.since)
        active = totals.machines(recorded)
    fleet = _machines(active)
    damage = [
        tag("p.notice.blocked", "A damaged store was set aside, and its events are not shown: ", tag("code", file))
        for file in database.damaged_files()
    ]
    if not active:
        return layout.page(visit, "Overview", damage, tag("div.card", layout.first_steps(visit)), fleet)
    total = sum(counts.values(), Counter[str]())
    figures = [("Decisions", f"{sum(total.values()):,}", "", period.events(type="hook_completed"))]
    figures += [
        (effect.capitalize(), f"{total[effect]:,}", effect, period.events(decision=effect))
        for effect in charts.OBJECTIONS
    ]
    advice = tag("p", "Choose a longer period, or check the hooks with ", tag("code", "failproofai doctor"), ".")
    chart = charts.over_time(period, counts) if total else layout.empty("No decisions in this period", advice)
    return layout.page(
        visit,
        "Overview",
        damage,
        layout.tiles(figures),
        tag(
            "div.columns",
            layout.card(
                "Decisions over time", chart, note=charts.legend([name for name in wire.EFFECTS if total[name]])
            ),
            _top_policies(period, policy.grouped(objections, 0)),
        ),
        fleet,
        lead=f"Since {layout.utc(period.since, '%Y-%m-%d %H:%M')} UTC",
        tools=period.tabs("", visit.query),
    )


def _top_policies(period: Period, ranked: list[tuple[str, totals.Tally]]) -> Html:
    top = sorted(((sum(tally.effects.values()), name, tally) for name, tally in ranked), key=lambda row: -row[0])
    rows = [
        tag("li", policy.link(period, name), tag("span", f"{count:,}"), charts.share(tally.effects, top[0][0]))
        for count, name, tally in top[:TOP_POLICIES]
    ]
    body = tag("ol.ranking", rows) if rows else layout.empty("No policy objected to anything")
    return layout.card(
        "Top policies", body, note=tag("a", "See all", href=layout.address("policy", period=period.name))
    )


def _machines(active: dict[str, totals.Activity]) -> Child:
    with registry.open_registry(create=False) as db:
        contacts, current = machines.contacts(db), deployments.current(db).number
    rows = []
    for machine_id in {*active, *contacts}:
        contact = contacts.get(machine_id)
        last_ts, environment, events = active.get(machine_id, totals.Activity())
        name = (contact and contact.label) or machine_id
        link = tag("a", name, href=layout.address("events", machine=machine_id)) if name else "No machine named"
        row = [
            (link, name != machine_id and tag("code.faint.clamp", machine_id)),
            environment,
            layout.ago(contact.time) if contact else tag("span.faint", "none"),
            layout.ago(last_ts) if events else layout.number(0),
            _deployment(contact, current),
            layout.number(events),
        ]
        rows.append(((not (contact and contact.problems), name, machine_id), row))
    rows.sort(key=lambda row: row[0])
    note = f"Deployment {current} is current" if current else None
    return bool(rows) and layout.card("Machines", layout.table(MACHINE_COLUMNS, (row for _, row in rows)), note=note)


def _deployment(contact: Contact | None, current: int) -> Child:
    """Only the machine's own word counts as applied."""
    applied = contact.deployment if contact else None
    problems = [tag("p.problem", problem) for problem in contact.problems] if contact else []
    if applied is None:
        return tag("span.faint", "not reported")
    if problems:
        return layout.badge(f"{applied or 'none'}, with errors", "blocked"), problems
    if applied != current:
        return layout.badge(f"{applied or 'none'}, {'behind' if applied < current else 'unknown here'}", "asked")
    return layout.badge(f"{applied}, current", "good") if applied else tag("span.faint", "none")
