"""The configuration that applies to a past session, by the folder that it ran in."""

from __future__ import annotations

from functools import lru_cache

from failproofai import lean, redaction, state
from failproofai.errors import Refusal
from failproofai.policies import config


def config_for(cwd: str) -> config.Config:
    """A transcript may name any folder, or none. Only one that exists can have settings of its own."""
    return config.load(cwd if cwd.startswith("/") and lean.exists(cwd) else state.home())


def patterns_for(cwd: str) -> list[dict[str, str]]:
    """Raises Refusal if the user's own file or any pattern is broken: secrets of those kinds would be missed."""
    users = config.secret_patterns()
    patterns = users + [each for each in config_for(cwd).secret_patterns() if each not in users]
    for pattern in patterns:
        try:
            redaction.compile_pattern(pattern["regex"])
        except Exception as fault:
            where = "" if pattern in users else f" of {cwd}"
            raise Refusal(
                f"the pattern '{pattern.get('label') or 'custom'}' in additionalPatterns{where} is not a regular"
                f" expression that Python can use ({fault}), so its secrets would not be redacted; correct it"
            ) from None
    return patterns


@lru_cache(maxsize=1024)
def redactor_for(cwd: str) -> redaction.Redactor:
    return redaction.for_storage(patterns_for(cwd))
