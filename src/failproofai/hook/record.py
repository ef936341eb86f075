"""The line that each hook call leaves in the spool."""

from __future__ import annotations

import posix
import time

from failproofai import redaction
from failproofai.event import CANARY_SESSION, SUBJECT_KEYS
from failproofai.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.event import Event
    from failproofai.policies.config import Config
    from failproofai.verdict import Verdict

SUBJECT_LIMIT = 16_384


def record(event: Event, verdict: Verdict, effect: str, config: Config, entry: str, started_ns: int) -> None:
    """`effect` is what the harness will do: allowed, guided, asked, blocked, redacted or only observed.

    `entry` tells this hook entry from the others that may fire for the same call.
    """
    if not event.name or event.session_id == CANARY_SESSION:
        return
    redactor = redaction.for_storage(config.secret_patterns())
    action = verdict.action or (event.actions[0] if event.actions else None)
    subject = {}
    for key in SUBJECT_KEYS if action and not config.faults else ():  # a broken file may hold patterns of secrets
        value = action and action.input.get(key)
        if isinstance(value, str):
            subject[key] = redactor.text(value[: SUBJECT_LIMIT + redaction.SECRET_LIMIT])[:SUBJECT_LIMIT]
    call = (event.harness, event.session_id, event.name, event.call_id, subject, event.prompt, effect == "blocked")
    if spool.is_echo(repr(call), entry):
        return
    fields = {
        "time_us": started_ns // 1000,
        "pid": posix.getpid(),
        "harness": event.harness,
        "event": event.name,
        "session_id": event.session_id,
        "subagent_session": event.subagent_session,
        "cwd": event.cwd,
        "permission_mode": event.permission_mode,
        "tool": action and action.tool,
        "call_id": event.call_id,
        "input": subject,
        "decision": verdict.decision,
        "effect": effect,
        "policy": verdict.policy,
        "scope": verdict.scope,
        "source": verdict.source,
        "reason": verdict.reason and redactor.text(verdict.reason[: redaction.SECRET_LIMIT])[:SUBJECT_LIMIT],
        "duration_us": max(time.time_ns() - started_ns, 1000) // 1000,
        # matched, observed, paused_by, pause_expires_at, cloud_policy_id, cloud_version, cloud_deployment
        **verdict.details,
    }
    if "observed" in fields:
        fields["observed"] = redactor.value(fields["observed"])
    spool.append({key: value for key, value in fields.items() if value})
