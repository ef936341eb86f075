"""What players.mjs does for the others: python hermes_player.py hermes SHIM, with the steps as JSON on stdin."""

import json
import logging
import runpy
import sys
from types import SimpleNamespace

CALL = {"session_id": "s1", "task_id": "t1", "tool_call_id": "c1", "tool_name": "terminal"}
hooks, told = {}, []


def call(command, **ids):
    answer = hooks["pre_tool_call"](**{**CALL, **ids}, args={"command": command}) or {}
    return {{"block": "blocked", "approve": "asked"}.get(answer.get("action"), ""): answer.get("message")}


def execute(tool, **ids):
    return hooks["tool_execution"](**{**CALL, **ids}, args={"command": "ls"}, next_call=tool)


def result(text):
    """Wrapped twice, as parallel calls are."""
    seen = execute(lambda _: execute(lambda _: json.dumps({"output": text}, ensure_ascii=False)))
    json.loads(seen)  # Hermes reads it too
    return {"seen": seen}


def script(text):
    """The calls that `execute_code` makes have no ids."""
    inner, no_ids = {}, {"session_id": "", "tool_call_id": ""}

    def run(_):
        inner.update(call("sudo true", **no_ids), read=execute(lambda _: text, **no_ids))
        return inner["read"]

    return {"seen": execute(run), **inner}


def prompt(text):
    return {"advice": (hooks["pre_llm_call"](session_id="s1", user_message=text) or {}).get("context")}


def stop(_):
    answer = hooks["pre_verify"](session_id="s1", attempt=0) or {}
    hooks["on_session_end"](session_id="s1")
    return {"blocked": answer.get("action") == "continue" and answer["message"]}


def yolo(is_on):
    sys.modules["tools.approval"] = SimpleNamespace(is_approval_bypass_active=lambda: is_on)
    return {}


def cd(folder):
    sys.modules["tools.terminal_tool"] = SimpleNamespace(get_session_cwd={"t1": folder}.get)
    return {}


def play(step, value):
    told.clear()
    return {**globals()[step](value), "told": "".join(told)}


if __name__ == "__main__":
    yolo(False)
    logging.getLogger("failproofai").addFilter(lambda record: told.append(record.getMessage()))
    host = SimpleNamespace(register_hook=hooks.__setitem__, register_middleware=hooks.__setitem__)
    runpy.run_path(sys.argv[2])["register"](host)
    print(json.dumps([play(*step) for step in json.load(sys.stdin)]))
