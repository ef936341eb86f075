"""What a policy, or all of them together, says about an event."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Verdict:
    """`decision` is "allow", "instruct", "ask" or "deny". Only the first two let a call go on."""

    policy = ""  # the full name, such as failproofai/block-sudo
    scope = ""  # where the policy was switched on
    source = ""  # builtin, custom, convention or cloud
    output: Any = None  # the tool's result with its secrets replaced, if it had any
    notice = ""  # for the person, not the model

    def __init__(self, decision: str = "allow", reason: str = "") -> None:
        self.decision = decision
        self.reason = reason
        self.details: dict[str, Any] = {}  # further fields for the record

    def __repr__(self) -> str:
        return f"Verdict({self.decision!r}, {self.reason!r})"


def allow(note: str = "") -> Verdict:
    """No objection. The harness's own permission prompt still appears."""
    return Verdict("allow", note)


def instruct(advice: str) -> Verdict:
    """Let the call run, and give the agent advice."""
    return Verdict("instruct", advice)


def ask(reason: str) -> Verdict:
    """Ask the person. Where the harness cannot ask, this denies."""
    return Verdict("ask", reason)


def deny(reason: str) -> Verdict:
    """Stop the call. Say what was found and what to do instead."""
    return Verdict("deny", reason)
