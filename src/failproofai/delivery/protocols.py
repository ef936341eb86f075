"""How events are put to each kind of destination, and what counts as its acknowledgement."""

from __future__ import annotations

import json
import zlib

from failproofai import __version__, machine
from failproofai.delivery.client import Client, Reply
from failproofai.store import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Ingest:
    """`POST /v1/events` of Failproof AI Cloud and of our own collector."""

    batch_bytes = 4 << 20  # half the limit of a body, so that restamping has room to lengthen events

    def post(self, client: Client, events: bytes) -> Reply:
        machine_id = machine.identity().machine_id
        # The batch id only has to stay the same on a retry; a digest of the whole would cost more than sending it.
        start, end = zlib.crc32(events[:4096]), zlib.crc32(events[-4096:])
        headers = {
            "Content-Type": "application/x-ndjson",
            "X-Failproofai-Collector-Version": __version__,
            "X-Failproofai-Batch-Id": f"{len(events):016x}{start:08x}{end:08x}",
            "X-Failproofai-Machine-Id": machine_id if machine.is_valid_id(machine_id) else "unknown",
        }
        return client.post(events, headers)

    def skipped(self, reply: Reply) -> int | None:
        """How many events the server says it left out; None if the reply is no acknowledgement.

        `accepted` may or may not count repeats, so its value proves nothing.
        """
        answer = (reply.ok and reply.json()) or {}
        accepted, skipped = answer.get("accepted"), answer.get("skipped") or 0
        return int(skipped) if _is_count(accepted) and _is_count(skipped) else None


class Otlp:
    """OTLP/HTTP logs in their JSON encoding. A record's body is the whole event."""

    batch_bytes = 1 << 20  # collectors pass records on by gRPC, whose usual limit is 4 MiB
    ATTRIBUTES = {
        "type": "event.name",
        "session_id": "session.id",
        "agent_id": "gen_ai.agent.id",
        "user": "user.name",
        "tool_name": "gen_ai.tool.name",
        "harness": "failproofai.harness",
        "outcome": "failproofai.outcome",
        "failproofai_effect": "failproofai.effect",
        "failproofai_policy": "failproofai.policy",
    }
    RESOURCE = {"machine_id": "host.id", "environment": "deployment.environment.name"}
    INFO, WARN = 9, 13

    def post(self, client: Client, events: bytes) -> Reply:
        records: dict[tuple[tuple[str, str], ...], list[dict[str, Any]]] = {}
        for line in events.split(b"\n")[:-1]:
            event = wire.decode(line)
            records.setdefault(_picked(event, self.RESOURCE), []).append(self._record(event, line))
        scope = {"name": "failproofai"}
        resource_logs = [
            {
                "resource": {"attributes": _attributes(("service.name", "failproofai"), *origin)},
                "scopeLogs": [{"scope": scope, "logRecords": group}],
            }
            for origin, group in records.items()
        ]
        body = json.dumps({"resourceLogs": resource_logs}, ensure_ascii=False, separators=(",", ":"))
        return client.post(body.encode("utf-8", "replace"), {"Content-Type": "application/json"})

    def _record(self, event: wire.Event, line: bytes) -> dict[str, Any]:
        from hashlib import sha256

        failed = bool(event.get("error")) or event["type"] == "error"
        uid = "log.record.uid", sha256(line).hexdigest()[:32]  # OTLP does not drop repeats; a backend can, by this
        nanoseconds = wire.microseconds(event["timestamp"]) * 1000
        return {
            "timeUnixNano": str(nanoseconds if 0 < nanoseconds < 1 << 64 else 0),
            "severityNumber": self.WARN if failed else self.INFO,
            "severityText": "WARN" if failed else "INFO",
            "body": {"stringValue": line.decode()},
            "attributes": _attributes(*_picked(event, self.ATTRIBUTES), uid),
        }

    def skipped(self, reply: Reply) -> int | None:
        """Full success is an empty message: `{}`, or no bytes at all from a server that answers in protobuf."""
        if not reply.ok or reply.headers.get_content_type() == "text/html":
            return None
        answer = reply.json() if reply.body else {}
        if answer is None or not answer.keys() <= {"partialSuccess", "partial_success"}:
            return None
        partial = next(iter(answer.values()), None) or {}
        if not isinstance(partial, dict):
            return None
        rejected = str(partial.get("rejectedLogRecords") or partial.get("rejected_log_records") or 0)
        return int(rejected) if rejected.isdecimal() and len(rejected) < 20 else None


PROTOCOLS: dict[str, Ingest | Otlp] = {"collector": Ingest(), "otlp": Otlp()}


def _is_count(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1 << 63


def _picked(event: wire.Event, names: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, event[key]) for key, name in names.items() if isinstance(event.get(key), str))


def _attributes(*pairs: tuple[str, str]) -> list[dict[str, Any]]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in pairs]
