"""The five `sanitize-*` policies. They share one pass, since each changes the result that the next one sees."""

from __future__ import annotations

from failproofai import redaction
from failproofai.policies.catalogue import PREFIX
from failproofai.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from failproofai.event import Event
    from failproofai.policies.config import Config

FINDERS = {
    "sanitize-private-key-content": redaction.private_keys,  # first, as other kinds can turn up inside a key
    "sanitize-jwt": redaction.jwts,
    "sanitize-api-keys": redaction.api_keys,
    "sanitize-connection-strings": redaction.connection_strings,
    "sanitize-bearer-tokens": redaction.bearer_tokens,
}
TRUSTED_SECONDS, UNTRUSTED_SECONDS = 20, 2


def sanitize(event: Event, config: Config, enabled: dict[str, str]) -> Iterator[Verdict]:
    output, verdicts = event.output, []
    for name, finder in FINDERS.items():
        if name not in enabled:
            continue
        params = config.params(name)
        redactor = redaction.Redactor([finder])
        redacted = redactor.value(output)
        if name == "sanitize-api-keys":
            redacted = _with_own_patterns(redacted, params, config, redactor.found)
        if redactor.found:
            kinds = ", ".join(redactor.found)
            verdict = Verdict(
                "instruct", f"A secret ({kinds}) was replaced by [redacted:...]. Do not try to reveal it."
            )
            verdict.output = redacted
            verdicts.append(verdict.given_by(PREFIX + name, enabled[name], "builtin", params))
            output = output if verdict.is_observed else redacted
    event.output = output  # another project's patterns may be applied next
    for verdict in verdicts:
        verdict.output = output
        yield verdict


def _with_own_patterns(value: Any, params: dict[str, Any], config: Config, found: dict[str, int]) -> Any:
    """A trusted project's parameters replace the user's, but the user's secrets are secret in every project."""
    trusted = config.secret_patterns()
    others = [pattern for pattern in params["additionalPatterns"] if pattern not in trusted]
    for patterns, seconds in ((trusted, TRUSTED_SECONDS), (others, UNTRUSTED_SECONDS)):
        if not patterns:
            continue
        from failproofai.policies.deadline import Deadline

        try:
            with Deadline(seconds):
                redactor = redaction.Redactor(redaction.own_finders(patterns))
                value = redactor.value(value)
                found.update(redactor.found)
        except TimeoutError:  # an endless pattern must not keep the other secrets from being replaced
            continue
    return value
