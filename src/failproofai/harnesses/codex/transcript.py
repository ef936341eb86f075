"""Codex's rollout files, as of 0.177.4, and the older records of 0.145."""

from __future__ import annotations

from failproofai.harnesses.reader import Reader, folder, stem
from failproofai.harnesses.trace import Trace, arguments_of, digest, field, text_of, tokens_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.harnesses.reader import Record

USAGE = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
FAILURES = ("Command blocked by ", "Tool call blocked by ", "Script failed", "apply_patch verification failed")
UUID_LENGTH = 36


class Codex(Reader):
    name = "codex"
    stores = (".codex/sessions", ".codex/archived_sessions", "sessions", "archived_sessions")
    depth = 4  # YYYY/MM/DD/rollout-<time>-<id>.jsonl

    def homes(self) -> list[str]:
        return [f"{folder('CODEX_HOME', '.codex')}/{name}" for name in ("sessions", "archived_sessions")]

    def wants(self, path: str) -> bool:
        return path.endswith((".jsonl", ".jsonl.zst"))

    def start(self, path: str, trace: Trace) -> None:
        trace.notes["file"] = stem(path)[-UUID_LENGTH:]

    def read(self, record: Record, trace: Trace) -> None:
        kind, payload = record.get("type"), record.get("payload") or {}
        if not trace.session.id:  # only the first session_meta is this file's own
            meta = payload if kind == "session_meta" else {}
            parent = meta.get("parent_thread_id")
            trace.enter(meta.get("id") or trace.notes["file"], meta.get("cwd"), parent_session_id=parent)
            trace.notes["typed"] = meta.get("source") in ("cli", "vscode")
            trace.notes["inherited"] = int(meta.get("subagent_history_start_ordinal") or 0)
        if record.get("ordinal", 0) < trace.notes.get("inherited", 0):  # the parent's history, with new times
            return
        if kind == "turn_context":
            trace.enter(trace.session.id, payload.get("cwd")).model = words(payload.get("model"))
        elif kind in ("response_item", "event_msg", "token_usage_record"):
            place = record["ordinal"] if "ordinal" in record else digest(payload)
            trace.begin_stamped(f"{trace.session.id}:{place}", record["timestamp"])
            if kind == "response_item":
                _read_item(payload, trace)
            elif kind == "event_msg":
                _read_message(payload, trace)
            else:
                trace.notes["has_usage_records"] = True
                trace.session.model = words(payload.get("model")) or trace.session.model
                trace.spent(tokens_of(payload.get("usage"), USAGE))


def _read_item(item: Record, trace: Trace) -> None:
    """User messages here include injected text, so prompts are taken from event_msg alone."""
    kind, call_id = item.get("type"), item.get("call_id")
    if kind == "message" and item.get("role") == "assistant":
        text = text_of(item.get("content"))
        if not _is_echo("reply", kind, text, trace):
            trace.reply(text)
    elif kind in ("function_call", "custom_tool_call"):
        server = words(item.get("namespace"))  # hooks, too, name only an MCP tool with its namespace
        name = f"{server}__{item['name']}" if server.startswith("mcp__") else item.get("name")
        trace.call(call_id, name, arguments_of(item.get("arguments")) if kind == "function_call" else item.get("input"))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        output = text_of(item.get("output"))
        failed = trace.notes.pop(f"failed {call_id}", False)
        trace.result(call_id, output, failed or output.startswith(FAILURES) or _exit_status(output))


def _read_message(message: Record, trace: Trace) -> None:
    kind, item = message.get("type"), message.get("item") or {}
    if kind == "user_message" or (kind == "item_completed" and item.get("type") == "UserMessage"):
        text = text_of(item.get("content") or message.get("message"))
        if not _is_echo("prompt", kind, text, trace):
            trace.prompt(text, words(item.get("id")) or trace.key if trace.notes.get("typed") else "")
    elif kind == "agent_message":
        text = text_of(message.get("message"))
        if not _is_echo("reply", kind, text, trace):
            trace.reply(text)
    elif kind == "item_completed":
        _read_completion(item, message, trace)
    elif kind == "token_count" and message.get("info") and not trace.notes.get("has_usage_records"):
        total = tokens_of(message["info"].get("total_token_usage"), USAGE)
        if not any(total) or total != trace.notes.get("total"):  # a change of rate limits repeats the last count
            trace.notes["total"] = total
            trace.spent(tokens_of(message["info"].get("last_token_usage"), USAGE))
    elif kind == "error" or (kind == "task_complete" and message.get("error")):
        trace.error("error", message.get("message") or field(message, "error", "message"))
    elif kind == "turn_aborted":
        trace.error("aborted", message.get("reason"))


def _read_completion(item: Record, message: Record, trace: Trace) -> None:
    """A direct call has records of its own. In code mode, this is the only record of what the script ran."""
    kind, call_id = item.get("type"), words(item.get("id"))
    failed = bool(item.get("exit_code")) or item.get("status") in ("failed", "declined")
    if not call_id.startswith("exec-"):
        if failed and call_id in trace.calls:
            trace.notes[f"failed {call_id}"] = True
        return
    if kind == "CommandExecution":
        arguments = {"cmd": _script(item["command"]), "workdir": _path(words(item.get("cwd")))}
        name, output = "exec_command", item.get("aggregated_output")
    elif kind == "FileChange":
        name, arguments = "apply_patch", {"input": _patch(item["changes"])}
        output = item.get("stdout") or item.get("stderr")
    elif kind == "McpToolCall":
        name, arguments = f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments") or {}
        output = field(item, "result", "content") or field(item, "error", "message")
    else:
        return
    key, ended = trace.key, message.get("completed_at_ms")
    trace.begin(f"{key}:call", message.get("started_at_ms"))
    trace.call(call_id, name, arguments)
    trace.begin(key, ended)
    trace.result(call_id, text_of(output), failed)


def _is_echo(role: str, kind: object, text: str, trace: Trace) -> bool:
    """Some versions write a message twice, as two kinds of record."""
    mark = digest(text)
    earlier_kind, earlier_mark = trace.notes.pop(role, ("", ""))
    if earlier_mark == mark and earlier_kind != kind:
        return True
    trace.notes[role] = kind, mark
    return False


def _exit_status(output: str) -> bool:
    """Whether the header that Codex puts before a command's output reports a failure."""
    header, is_header, _ = output[:300].partition("\nOutput:")
    status = header.partition("Process exited with code ")[2] or header.partition("Exit code: ")[2]
    return bool(is_header and status) and not status.startswith("0")


def _script(argv: list[str]) -> str:
    import shlex

    return argv[2] if len(argv) == 3 and argv[1] in ("-c", "-lc") else shlex.join(argv)


def _path(url: str) -> str:
    from urllib.parse import unquote

    return unquote(url[len("file://") :]) if url.startswith("file://") else url


def _patch(changes: Record) -> str:
    """The changes as the patch that a direct call would have carried."""
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        lines.append(f"*** {change['type'].capitalize()} File: {path}")
        if change.get("move_path"):
            lines.append(f"*** Move to: {change['move_path']}")
        if change["type"] == "add":
            lines += (f"+{line}" for line in change["content"].splitlines())
        lines += words(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch\n"])


READER = Codex()
