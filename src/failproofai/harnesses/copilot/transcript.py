"""Copilot CLI's event logs, as of 1.0.102."""

from __future__ import annotations

import os

from failproofai.harnesses.reader import Reader, folder
from failproofai.harnesses.trace import Trace, arguments_of, digest, field, text_of, tokens_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.harnesses.reader import Record

USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Copilot(Reader):
    name = "copilot"
    stores = (".copilot/session-state", "session-state")
    depth = 2
    skips = (b'{"type":"hook.', b'{"type":"system.message"', b'{"type":"model.')

    def homes(self) -> list[str]:
        return [f"{folder('COPILOT_HOME', '.copilot')}/session-state"]

    def wants(self, path: str) -> bool:
        return path.endswith("/events.jsonl")

    def start(self, path: str, trace: Trace) -> None:
        trace.notes.setdefault("session", os.path.basename(os.path.dirname(path)))

    def read(self, record: Record, trace: Trace) -> None:
        kind, data = record.get("type"), record.get("data") or {}
        if kind == "session.start":
            trace.notes["session"] = words(data.get("sessionId")) or trace.notes["session"]
        session = trace.enter(trace.notes["session"], field(data, "context", "cwd"))
        if words(record.get("agentId")):  # a subagent's records stay in this session, as its hook calls do
            trace.position["copilot_agent_id"] = record["agentId"]
        model = data.get("newModel") or data.get("selectedModel") or data.get("model") or field(data, "usage", "model")
        session.model = words(model) or session.model
        trace.begin_stamped(record.get("id") or digest(record), record["timestamp"])
        if kind == "user.message":
            trace.prompt(text_of(data.get("content")))
        elif kind == "assistant.message":
            trace.reply(text_of(data.get("content")))
            _count(data, trace)  # 1.0.77 kept its output tokens here
        elif kind == "session.usage_record":
            _count(data["usage"], trace)
        elif kind == "tool.execution_start":
            trace.call(data.get("toolCallId"), data.get("toolName"), arguments_of(data.get("arguments")))
        elif kind == "tool.execution_complete":
            failed = data.get("success") is False or field(data, "shellExecution", "exitCode")
            output = field(data, "result", "content") or field(data, "error", "message")
            trace.result(data.get("toolCallId"), text_of(output), failed)
        elif kind == "session.error":
            trace.error("error", data.get("message"))
        elif kind == "abort":
            trace.error("aborted", data.get("reason"))


def _count(usage: Record, trace: Trace) -> None:
    trace.spent_on(words(usage.get("apiCallId")), tokens_of(usage, USAGE))


READER = Copilot()
