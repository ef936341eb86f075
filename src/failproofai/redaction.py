"""Finding secrets in text and replacing them.

Every tool result passes through here, so the builtin kinds are found with `str` methods;
importing `re` would cost as much as starting Python.
"""

from __future__ import annotations

from failproofai import lean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Span = tuple[int, int, str]  # start, end, label
    Finder = Callable[[str], Iterable[Span]]

UPPER_OR_DIGIT = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
ALNUM = UPPER_OR_DIGIT + "abcdefghijklmnopqrstuvwxyz"
URL_SAFE = ALNUM + "_-"
DIGITS = "0123456789"
IN_PASSWORDS = URL_SAFE + ".~%!$*+=:@#?^"
AROUND_SIGNS = "=: \t\"'\\]>"  # between a name and its value, as in `env["A_KEY"] = "` and `'password' => '`
SHORTEST_SECRET = 12  # no builtin kind is found in less text
SECRET_LIMIT = 24_000  # text is redacted this far past a cut, so that cutting cannot leave half a secret behind
STORED_DEPTH = 64  # what lies deeper is stored as JSON text, or `import` and collectors would refuse the event

# A literal to search for -> (prefix, label, alphabet, least length after the prefix), longest prefix first.
KEY_SHAPES: dict[str, tuple[tuple[str, str, str, int], ...]] = {
    "sk-": (
        ("sk-ant-", "anthropic-key", URL_SAFE, 16),
        ("sk-proj-", "openai-key", URL_SAFE, 16),
        ("sk-", "api-key", URL_SAFE, 16),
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
# How the name of a secret ends. The last two are also ordinary words, so they count only in a longer name.
SECRET_NAMES = ("secret", "password", "passwd", "credential", "key", "token")

SECRET_OPTIONS = ("--password", "--pass", "--token", "--api-key", "--secret", "--client-secret")

_KEY_MASK = bytes(chr(code) in URL_SAFE for code in range(256))
_SHORTEST_KEY = b"\1" * 19


def _run_end(text: str, at: int, alphabet: str) -> int:
    """Where the run of `alphabet` that starts at `at` ends."""
    while True:
        piece = text[at : at + 256]
        rest = piece.lstrip(alphabet)
        at += len(piece) - len(rest)
        if rest or not piece:
            return at


def _folded(text: str) -> str:
    """Lower case, with `?` for what is not ASCII, so that every position stays the same."""
    return (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()


def _has_digit(text: str) -> bool:
    return any(digit in text for digit in DIGITS)


def _starts_word(text: str, at: int) -> bool:
    """The last letter of an escape is not part of a word: a written-out \\n, a URL's %3D, a terminal's colour."""
    if at == 0 or text[at - 1] not in ALNUM:
        return True
    before = text[max(at - 16, 0) : at]
    is_colour = before[-1] in "mK" and before[:-1].rstrip(DIGITS + ";").endswith("[")
    is_numbered = before[-3:-2] == "%" or before[-4:-2] == "\\x" or before[-6:-4] == "\\u"
    return is_colour or is_numbered or before[-2:] in ("\\n", "\\t", "\\r")


def _long_words(text: str) -> str:
    """All that could hold a key. It is little, and one pass to find it is cheaper than a pass for each prefix."""
    mask = text.encode("ascii", "replace").translate(_KEY_MASK) + b"\0"
    words = []
    at = mask.find(_SHORTEST_KEY)
    while at >= 0:
        end = mask.find(0, at)
        words.append(text[at:end])
        at = mask.find(_SHORTEST_KEY, end)
    return " ".join(words)


def api_keys(text: str, least_unbranded: int = 20) -> Iterator[Span]:
    """`least_unbranded` is the least length after a bare `sk-`."""
    words = _long_words(text)
    for literal in filter(words.__contains__, KEY_SHAPES if words else ()):
        at = text.find(literal)
        while at >= 0:
            end = at + len(literal)
            for prefix, label, alphabet, least in KEY_SHAPES[literal]:
                if text.startswith(prefix, at) and _starts_word(text, at):
                    stop = _run_end(text, at + len(prefix), alphabet)
                    body = text[at + len(prefix) : stop]
                    # A bare "sk-" also starts hyphenated names, which are words without digits.
                    is_name = "-" in body and body.replace("-", "").isalpha()
                    if len(body) >= least and (prefix != "sk-" or (len(body) >= least_unbranded and not is_name)):
                        yield at, stop, label
                    end = stop
                    break
            at = text.find(literal, end)


def jwts(text: str) -> Iterator[Span]:
    at = text.find("eyJ") if "J" in text else -1  # one rare letter is found ten times as fast as a word
    while at >= 0:
        header = _run_end(text, at, URL_SAFE)
        claims = _run_end(text, header + 1, URL_SAFE) if text.startswith(".", header) else header
        end = _run_end(text, claims + 1, URL_SAFE) if text.startswith(".", claims) else claims
        is_token = min(header - at, claims - header - 1, end - claims - 1) >= 10
        if is_token:
            yield at, end, "jwt"
        at = text.find("eyJ", end if is_token else header)


def url_passwords(text: str, schemes: tuple[str, ...] = ()) -> Iterator[Span]:
    """The password alone goes, so that the user, host and database stay readable."""
    at = text.find("://") if "@" in text else -1
    folded = _folded(text) if at >= 0 else ""
    while at >= 0:
        start = at + 3
        end = _run_end(folded, start, IN_PASSWORDS + "&;()[]{}<>|")
        user, colon, password = text[start:end].rpartition("@")[0].partition(":")
        is_port = password[:1].isdigit() and password.lstrip(DIGITS)[:1] in ("?", ";") and "=" in password
        if password and not (is_port or password.startswith(PLACEHOLDER_STARTS)):
            before = folded[max(at - 32, 0) : at]
            scheme = before[len(before.rstrip(ALNUM + "+")) :].partition("+")[0]
            if not schemes or scheme.endswith(schemes):
                start += len(user + colon)
                yield start, start + len(password), "url-password"
        at = text.find("://", max(end - 1, at + 3))


def connection_strings(text: str) -> Iterator[Span]:
    return url_passwords(text, DATABASE_SCHEMES)


def private_keys(text: str) -> Iterator[Span]:
    at = text.find("-----BEGIN ") if "V" in text and "K" in text else -1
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
            number = _run_end(text, start, DIGITS)  # as in a listing with line numbers
            if number > start and text[number : number + 1] in ("\t", "|", ":", "→"):
                start = _run_end(text, number + 1, " ")
            end = _run_end(text, start, ALNUM + "+/=\\")
            if end - start < 16:
                return at
        at = end


def bearer_tokens(text: str, least: int = 20) -> Iterator[Span]:
    folded = _folded(text)
    at = folded.find("bearer ")
    while at >= 0:
        start = _run_end(text, at + 7, " ")
        end = _run_end(text, start, URL_SAFE + ".~+/=")
        if end - start >= least:
            # "Bearer" is also a word of prose. A string that holds nothing else is a header's value.
            in_header = "authorization" in folded[max(at - 32, 0) : at] or (at == 0 and end == len(text) > 26)
            if in_header or _has_digit(text[start:end]):
                yield start, end, "bearer-token"
        at = folded.find("bearer ", max(end - 6, start))


def authorizations(text: str) -> Iterator[Span]:
    """The header's other schemes, whose names are too common to be searched for by themselves."""
    at = text.find("uthorization") if "z" in text else -1
    while at >= 0:
        scheme = _run_end(text, at + 12, AROUND_SIGNS)
        if text[scheme : scheme + 6].lower() in ("basic ", "token ") and ":" in text[at:scheme]:
            end = _run_end(text, scheme + 6, URL_SAFE + ".~+/=")
            if end - scheme >= 14:
                yield scheme + 6, end, "authorization"
        at = text.find("uthorization", scheme)


def names_a_secret(name: str) -> bool:
    lower = name.lower()
    if lower.endswith(SECRET_NAMES[-2:]):
        is_camel_case = name[1:].endswith(("Key", "Token"))
        return "_" in name or "-" in name or is_camel_case or lower == "apikey" or name == "TOKEN"
    return lower.endswith(SECRET_NAMES)


def assignments(text: str) -> Iterator[Span]:
    """The value in `DB_PASSWORD=...` or `"password": "..."`. Too eager for what a model reads: for storage only."""
    folded = _folded(text)
    for ending in SECRET_NAMES if "=" in text or ":" in text else ():
        at = folded.find(ending)
        while at >= 0:
            end = at + len(ending)
            if folded[end : end + 1] in AROUND_SIGNS:
                start = _run_end(text, end, AROUND_SIGNS)
                sign, before = text[end:start], text[max(at - 40, 0) : end]
                if ("=" in sign or ":" in sign) and names_a_secret(before[len(before.rstrip(URL_SAFE)) :]):
                    is_quoted = sign[-1] in "\"'"
                    more = "&;,|()[]{}<>" + " " * (sign[0] == "=") if is_quoted else ""
                    end = _run_end(folded, start, IN_PASSWORDS + "/" + more)
                    value = text[start:end]
                    # After "name = " or "name: ", a bare word without a digit is more often code than a secret.
                    if _could_be_secret(value, SHORTEST_SECRET) and (is_quoted or sign == "=" or _has_digit(value)):
                        yield start, end, "secret-assignment"
            at = folded.find(ending, end)


def arguments(text: str) -> Iterator[Span]:
    """A password on a command line: `--password x`, `curl -u name:x`, `mysql -px`. For storage only."""
    at = text.find(" -")
    while at >= 0:
        end = _run_end(text, at + 2, URL_SAFE)
        option, start = text[at + 1 : end], 0
        if option in SECRET_OPTIONS:
            start = end + 1 if text.startswith(" ", end) else 0
        elif option[:2] in ("-p", "-u") or option == "--user":
            line = text[max(at - 200, 0) : at].rpartition("\n")[2]
            if option[:2] == "-p" and option[2:] and ("mysql" in line or "mariadb" in line):
                start = at + 3
            elif option == "-p" and line.endswith("sshpass"):
                start = end + 1
            elif option in ("-u", "--user") and "curl" in line:
                colon = _run_end(text, _run_end(text, end, " \"'"), URL_SAFE + ".@$")
                start = colon + 1 if text.startswith(":", colon) else 0
        if start:
            start += text.startswith(("'", '"'), start)
            end = _run_end(text, start, IN_PASSWORDS + "/")
            # Help texts say `--password PASSWORD`, and prose says "the --token option".
            if _could_be_secret(text[start:end], 6) and (not text[start:end].isalpha() or option[1] != "-"):
                yield start, end, "secret-argument"
        at = text.find(" -", max(end, at + 2))


def _could_be_secret(value: str, least: int) -> bool:
    return len(value) >= least and not value.startswith((*PLACEHOLDER_STARTS, ")", ","))


def builtin_kinds(text: str) -> Iterable[Span]:
    """Storage goes by the shorter lengths, since nothing depends on the text but people reading it."""
    if len(text) < SHORTEST_SECRET:
        return ()
    keys = *api_keys(text, 16), *jwts(text), *private_keys(text)
    return (
        *keys,
        *url_passwords(text),
        *bearer_tokens(text, 8),
        *authorizations(text),
        *assignments(text),
        *arguments(text),
    )


def pattern_finder(regex: str, label: str, withhold: bool = False) -> Finder:
    """A user's own kind of secret. `re` is imported only once the text holds the pattern's first letters.

    If the pattern is invalid, all text that might match is replaced with `withhold`, and none without.
    """
    bare = regex[2:] if regex.startswith("\\b") else regex
    length = _run_end(bare, 0, URL_SAFE)
    literal = "" if "|" in regex else bare[: max(length - bare.startswith(("?", "*", "{"), length), 0)]

    def find(text: str) -> Iterator[Span]:
        if literal not in text:
            return
        try:
            pattern = compile_pattern(regex)
        except Exception:  # `policies` and `doctor` report it; the other kinds must still be replaced
            yield from [(0, len(text), f"{label}: invalid pattern")] * withhold
            return
        for match in pattern.finditer(text):
            if match.end() > match.start():
                yield match.start(), match.end(), label

    return find


def own_finders(patterns: Iterable[dict[str, str]], withhold: bool = False) -> list[Finder]:
    return [pattern_finder(pattern["regex"], pattern.get("label") or "custom", withhold) for pattern in patterns]


def compile_pattern(regex: str) -> Any:
    """Config files hold JavaScript patterns, whose named groups lack Python's `P`."""
    import re

    return re.compile(re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", regex) if "(?<" in regex else regex)


class Redactor:
    """Replaces each secret with `[redacted:<label>]`. The same text always gives the same result."""

    def __init__(self, finders: Iterable[Finder], by_name: bool = False) -> None:
        """`by_name` is for storage: a member such as {"password": ...} is a secret whatever it holds."""
        self.finders = tuple(finders)
        self.by_name = by_name
        self.found: dict[str, int] = {}  # how many of each label were replaced so far

    def text(self, text: str) -> str:
        spans: list[Span] = []
        for find in self.finders:
            spans += find(text)
        if not spans:
            return text
        pieces: list[str] = []
        done = 0
        for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                pieces += text[done:start], self._mark(label)
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def value(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """A copy of a JSON value, of the same shape, with every string redacted. `name` is the key that it has."""
        if isinstance(value, str):
            text = self.text(value)
            if self.by_name and text == value and (names_a_secret(name) or name.lower() == "authorization"):
                least = SHORTEST_SECRET if name.lower().endswith(SECRET_NAMES[-2:]) else 1
                return self._mark("secret-assignment") if _could_be_secret(value, least) else value
            return text
        if depth == STORED_DEPTH and self.by_name and isinstance(value, (dict, list)):
            return self.text(lean.dumps(value))
        if isinstance(value, dict):
            return {self.text(key): self.value(item, key, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, name, depth + 1) for item in value]
        return value

    def _mark(self, label: str) -> str:
        self.found[label] = self.found.get(label, 0) + 1
        return f"[redacted:{label}]"


def for_storage(patterns: Iterable[dict[str, str]] = ()) -> Redactor:
    """Every builtin kind and the user's `additionalPatterns`: what is applied before anything is written."""
    return Redactor([*own_finders(patterns, withhold=True), builtin_kinds], by_name=True)
