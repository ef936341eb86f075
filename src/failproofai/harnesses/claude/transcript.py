"""Claude Code's session files, as of 2.1.358."""

from __future__ import annotations

import os

from failproofai.harnesses import blocks
from failproofai.harnesses.reader import Reader, folder, sidecar, stem
from failproofai.harnesses.trace import Trace, digest, field, text_of, tokens_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.harnesses.reader import Record

USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
NOT_PROMPTS = ("<command-name>", "<command-message>", "<local-command-", "<bash-stdout>", "<task-notification>")


class Claude(Reader):
    name = "claude"
    stores = (".claude/projects", "projects")
    depth = 6  # <slug>/<session>/subagents/workflows/<workflow>/agent-<id>.jsonl
    skips = (b'{"type":"api-request', b'{"type":"call-started"', b'{"type":"file-history-snapshot"')

    def homes(self) -> list[str]:
        return [os.environ.get("CLAUDE_PROJECTS_PATH") or f"{folder('CLAUDE_CONFIG_DIR', '.claude')}/projects"]

    def wants(self, path: str) -> bool:
        return path.endswith(".jsonl") and not path.endswith("/journal.jsonl")

    def start(self, path: str, trace: Trace) -> None:
        trace.notes["file"] = stem(path)
        if "/subagents/" in path:
            trace.notes["agent_type"] = words(sidecar(path, ".meta.json").get("agentType"))

    def read(self, record: Record, trace: Trace) -> None:
        kind = record.get("type")
        if kind not in ("user", "assistant"):
            return
        session = record.get("sessionId") or trace.notes["file"]
        if agent := record.get("isSidechain") and record.get("agentId"):
            name = trace.notes.get("agent_type") or "subagent"
            trace.enter(f"{session}:{agent}", record.get("cwd"), name, parent_session_id=session, agent_id=agent)
        else:
            trace.enter(session, record.get("cwd"))
        if words(record.get("cwd")) not in ("", trace.session.cwd):  # after a `cd`
            trace.position["claude_cwd"] = record["cwd"]
        message = record["message"]
        if kind == "assistant" and "held" in trace.notes and trace.notes["held"][0] != message.get("id"):
            self.settle(trace)
        # A fork repeats records under a new session id, with the same uuid and time.
        trace.begin_stamped(record.get("uuid") or digest(record), record["timestamp"])
        if kind == "user":
            self._read_user(record, trace)
        elif record.get("isApiErrorMessage"):
            trace.error("api_error", text_of(message.get("content")) or record.get("error"))
        else:
            self._read_assistant(message, trace)
            if record.get("isAbortedMidStream"):
                trace.error("aborted", "The response was cut off.")

    def settle(self, trace: Trace) -> None:
        if held := trace.notes.pop("held", None):
            message_id, key, usage = held
            trace.begin(key, None)
            trace.spent_on(message_id, usage)

    def _read_user(self, record: Record, trace: Trace) -> None:
        text = blocks.read_user(record["message"]["content"], trace)
        if not text or record.get("isMeta") or record.get("isCompactSummary") or text.startswith(NOT_PROMPTS):
            return
        if text.startswith("[Request interrupted by user"):
            trace.error("aborted", text)
            return
        is_headless = record.get("promptSource") == "sdk" or words(record.get("entrypoint") or "sdk").startswith("sdk")
        is_typed = not (is_headless or record.get("isSidechain")) and field(record, "origin", "kind") in (None, "human")
        trace.prompt(text, words(record.get("uuid")) if is_typed else "")

    def _read_assistant(self, message: Record, trace: Trace) -> None:
        if message.get("model") != "<synthetic>":
            trace.session.model = words(message.get("model"))
        blocks.read_assistant(message["content"], trace, message.get("stop_reason"))
        usage = tokens_of(message.get("usage"), USAGE)
        if not any(usage):
            return
        message_id = words(message.get("id")) or trace.key
        if len(trace.entries) > trace.first:
            trace.notes.pop("held", None)
            trace.spent_on(message_id, usage)
        else:  # only thinking so far: the response's next line will carry these tokens
            trace.notes["held"] = message_id, trace.key, usage


READER = Claude()
