"""Finding secrets in text and replacing them.

Every tool result passes through here, so the builtin kinds are found with `str` methods;
importing `re` would cost as much as starting Python.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Span = tuple[int, int, str]  # start, end, label
    Finder = Callable[[str], Iterable[Span]]

UPPER_OR_DIGIT = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
ALNUM = UPPER_OR_DIGIT + "abcdefghijklmnopqrstuvwxyz"
URL_SAFE = ALNUM + "_-"

# A literal to search for -> (prefix, label, alphabet, least length after the prefix), longest prefix first.
KEY_SHAPES: dict[str, tuple[tuple[str, str, str, int], ...]] = {
    "sk-": (
        ("sk-ant-", "anthropic-key", URL_SAFE, 16),
        ("sk-proj-", "openai-key", URL_SAFE, 16),
        ("sk-", "api-key", URL_SAFE, 20),
    ),
    "sk_": (("sk_live_", "stripe-key", ALNUM, 24), ("sk_test_", "stripe-key", ALNUM, 24)),
    "rk_live_": (("rk_live_", "stripe-key", ALNUM, 24),),
    "gh": tuple((f"gh{kind}_", "github-token", ALNUM, 20) for kind in "pousr"),
    "github_pat_": (("github_pat_", "github-token", ALNUM + "_", 20),),
    "glpat-": (("glpat-", "gitlab-token", URL_SAFE, 20),),
    "npm_": (("npm_", "npm-token", ALNUM, 36),),
    "AKIA": (("AKIA", "aws-access-key-id", UPPER_OR_DIGIT, 16),),
    "ASIA": (("ASIA", "aws-access-key-id", UPPER_OR_DIGIT, 16),),
    "AIza": (("AIza", "google-key", URL_SAFE, 35),),
    "xox": tuple((f"xox{kind}-", "slack-token", ALNUM + "-", 16) for kind in "bpars"),
    "sb_secret_": (("sb_secret_", "supabase-key", URL_SAFE, 16),),
    "sbp_": (("sbp_", "supabase-key", ALNUM, 20),),
}
DATABASE_SCHEMES = ("postgres", "postgresql", "mysql", "mariadb", "mongodb", "redis", "rediss", "amqp", "amqps",
                    "smtp", "smtps", "mssql", "sqlserver", "clickhouse")  # fmt: skip
PLACEHOLDER_STARTS = ("$", "{", "<", "(", "`", "%", "*", "[redacted:")


def _run_end(text: str, at: int, alphabet: str) -> int:
    """Where the run of `alphabet` that starts at `at` ends."""
    while True:
        piece = text[at : at + 256]
        rest = piece.lstrip(alphabet)
        at += len(piece) - len(rest)
        if rest or not piece:
            return at


def _starts_word(text: str, at: int) -> bool:
    # In escaped text, as in "\nsk-...", the letter before a secret is not part of a word.
    return at == 0 or text[at - 1] not in ALNUM or text[max(at - 2, 0) : at] in ("\\n", "\\t", "\\r")


def api_keys(text: str) -> Iterator[Span]:
    for literal, shapes in KEY_SHAPES.items():
        at = text.find(literal)
        while at >= 0:
            end = at + len(literal)
            if _starts_word(text, at):
                for prefix, label, alphabet, least in shapes:
                    if text.startswith(prefix, at):
                        end = _run_end(text, at + len(prefix), alphabet)
                        body = text[at + len(prefix) : end]
                        # A bare "sk-" also starts hyphenated names, which are words without digits.
                        is_name = prefix == "sk-" and "-" in body and body.replace("-", "").isalpha()
                        if len(body) >= least and not is_name:
                            yield at, end, label
                        break
            at = text.find(literal, end)


def jwts(text: str) -> Iterator[Span]:
    at = text.find("eyJ")
    while at >= 0:
        end = _run_end(text, at, URL_SAFE + ".")
        parts = text[at:end].split(".", 3)[:3]
        if len(parts) == 3 and min(map(len, parts)) >= 10:
            end = at + len(".".join(parts))
            yield at, end, "jwt"
        at = text.find("eyJ", end)


def url_passwords(text: str, schemes: tuple[str, ...] = ()) -> Iterator[Span]:
    """The password alone goes, so that the user, host and database stay readable."""
    at = text.find("://") if "@" in text else -1
    while at >= 0:
        start = at + 3
        end = _run_end(text, start, URL_SAFE + ".~%!$&*+;=:@#?^()[]{}<>|")
        user, colon, password = text[start:end].rpartition("@")[0].partition(":")
        if password and not password.startswith(PLACEHOLDER_STARTS):
            before = text[max(at - 32, 0) : at].lower()
            scheme = before[len(before.rstrip(ALNUM + "+")) :].partition("+")[0]
            if not schemes or scheme.endswith(schemes):
                start += len(user + colon)
                yield start, start + len(password), "url-password"
        at = text.find("://", max(end - 1, at + 3))


def connection_strings(text: str) -> Iterator[Span]:
    return url_passwords(text, DATABASE_SCHEMES)


def private_keys(text: str) -> Iterator[Span]:
    at = text.find("-----BEGIN ")
    footer = 0
    while at >= 0:
        end = at + 11
        kind, dashes, _ = text[end : end + 48].partition("-----")
        if dashes and "PRIVATE KEY" in kind:
            body = end + len(kind) + 5
            if 0 <= footer < body:
                footer = text.find("-----END ", body)
            if footer >= 0 and footer - body < 20_000:
                end = _run_end(text, footer + 9, UPPER_OR_DIGIT + " ")
                end += 5 * text.startswith("-----", end)
            else:
                end = _cut_key_end(text, body)
            yield at, end, "private-key"
        at = text.find("-----BEGIN ", end)


def _cut_key_end(text: str, at: int) -> int:
    """The end of a key that has no footer, as `head` shows one: the last of its Base64 lines."""
    while True:
        start = _run_end(text, at, "\r\n\t ")
        if text.startswith(("Proc-Type:", "DEK-Info:", "Version:", "Comment:"), start):
            end = _run_end(text, start, URL_SAFE + " :,.")
        else:
            number = _run_end(text, start, "0123456789")  # as in a listing with line numbers
            if number > start and text[number : number + 1] in ("\t", "|", ":", "→"):
                start = _run_end(text, number + 1, " ")
            end = _run_end(text, start, ALNUM + "+/=\\")
            if end - start < 16:
                return at
        at = end


def bearer_tokens(text: str) -> Iterator[Span]:
    for word in ("earer ", "EARER "):
        at = text.find(word, 1)
        while at >= 0:
            start = _run_end(text, at + 6, " ")
            end = _run_end(text, start, URL_SAFE + ".~+/=")
            if end - start >= 20 and text[at - 1] in "bB":
                in_header = "authorization" in text[max(at - 32, 0) : at].lower()
                if in_header or any(digit in text[start:end] for digit in "0123456789"):
                    yield start, end, "bearer-token"
            at = text.find(word, max(end - 5, start))


def assignments(text: str) -> Iterator[Span]:
    """The value in `DB_PASSWORD=...`. Too eager for what a model reads, so only stored text gets it."""
    at = text.find("=")
    while at >= 0:
        end = at + 1
        if text[at - 1 : at] in "tTdDlLyYnN":
            before = text[max(at - 48, 0) : at].lower()
            name = before[len(before.rstrip(URL_SAFE)) :]
            if name.endswith(("secret", "password", "passwd", "credential")) or (
                name.endswith(("key", "token")) and ("_" in name or "-" in name)
            ):
                start = end + text.startswith(('"', "'"), end)
                end = _run_end(text, start, URL_SAFE + "+/=.:@!#%^*~$?")
                if end - start >= 12 and not text.startswith(PLACEHOLDER_STARTS, start):
                    yield start, end, "secret-assignment"
        at = text.find("=", end)


def pattern_finder(regex: str, label: str) -> Finder:
    """A user's own kind of secret. `re` is imported only once the text holds the pattern's first letters."""
    bare = regex[2:] if regex.startswith("\\b") else regex
    length = _run_end(bare, 0, URL_SAFE)
    literal = "" if "|" in regex else bare[: max(length - bare.startswith(("?", "*", "{"), length), 0)]

    def find(text: str) -> Iterator[Span]:
        if literal in text:
            for match in compile_pattern(regex).finditer(text):
                if match.end() > match.start():
                    yield match.start(), match.end(), label

    return find


def compile_pattern(regex: str) -> Any:
    """Config files hold JavaScript patterns, whose named groups lack Python's `P`."""
    import re

    return re.compile(re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", regex) if "(?<" in regex else regex)


class Redactor:
    """Replaces each secret with `[redacted:<label>]`. The same text always gives the same result."""

    def __init__(self, finders: Iterable[Finder]) -> None:
        self.finders = tuple(finders)
        self.found: dict[str, int] = {}  # how many of each label were replaced so far

    def text(self, text: str) -> str:
        spans = [span for find in self.finders for span in find(text)]
        if not spans:
            return text
        pieces, done = [], 0
        for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                pieces += text[done:start], f"[redacted:{label}]"
                self.found[label] = self.found.get(label, 0) + 1
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def value(self, value: Any) -> Any:
        """A copy of a JSON value, of the same shape, with every string redacted."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return value


def for_storage(patterns: Iterable[dict[str, str]] = ()) -> Redactor:
    """Every builtin kind and the user's `additionalPatterns`: what is applied before anything is written."""
    own = [pattern_finder(pattern["regex"], pattern.get("label") or "custom") for pattern in patterns]
    return Redactor([api_keys, jwts, url_passwords, private_keys, bearer_tokens, assignments, *own])
