"""What inline Python, JavaScript, Perl, Ruby, PHP, Lua or awk would do, as the shell commands that do the same.

The languages share enough for one reader: it follows strings through variables, joins and calls,
and passes over whatever else it meets. `code_calls` says what each call means.
"""

from __future__ import annotations

from failproofai.shell import code_calls
from failproofai.shell.code_calls import ENVIRONMENT, Call, text_of
from failproofai.shell.code_tokens import SIGILS, tokens
from failproofai.shell.command import MARK, UNKNOWN
from failproofai.shell.words import check_depth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.shell.code_calls import Value
    from failproofai.shell.walker import Scope, Walker

END = ("sign", "")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
MEMBER_SIGNS = (".", "::", "->", "?.")
COMPARISONS = ("==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "is")
ENVIRONMENTS = (
    "os.environ",
    "environ",
    "process.env",
    "ENV",
    "$ENV",
    "$_ENV",
    "$_SERVER",
    "ENVIRON",
    "Deno.env",
    "Bun.env",
)
INPUTS = ("sys.stdin", "STDIN", "ARGF", "process.stdin")
TEMPLATE_OPENERS = {"python": "{", "javascript": "${", "ruby": "#{"}


def run_code(walker: Walker, scope: Scope, language: str, code: str, stdin: str | None, args: list[str]) -> None:
    variables: dict[str, Value] = dict.fromkeys(ENVIRONMENTS, ENVIRONMENT)
    variables.update(dict.fromkeys(INPUTS, stdin or UNKNOWN))
    variables.update({"sys.argv": ["-c", *args], "process.argv": ["node", *args], "ARGV": list(args)})
    variables.update({"Dir.home": walker.home, "Dir.pwd": scope.cwd})
    reader = CodeReader(walker, scope, language, code, variables)
    while reader.peek() != END:
        reader.items("")


class CodeReader:
    def __init__(self, walker: Walker, scope: Scope, language: str, code: str, variables: dict[str, Value]) -> None:
        walker.spend(len(code) * 4)
        self.walker, self.scope, self.language, self.variables = walker, scope, language, variables
        self.tokens = tokens(code, language)
        self.at = 0

    def peek(self, ahead: int = 0) -> tuple[str, str]:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def take(self, *signs: str) -> str:
        kind, text = self.peek()
        if text in signs and kind in ("sign", "name"):
            self.at += 1
            return text
        return ""

    def items(self, closer: str) -> tuple[list[Value], dict[str, Value]]:
        """The values up to a closing bracket, and those among them that are named."""
        self.walker.depth += 1
        check_depth(self.walker.depth)
        values: list[Value] = []
        named: dict[str, Value] = {}
        while self.peek() != END and not (closer and self.take(")", "]", "}")):
            (kind, text), following = self.peek(), self.peek(1)
            if kind == "name" and text == "for":
                self._loop_header()
            elif kind == "name" and following == ("sign", "=") or (closer == "}" and following == ("sign", ":")):
                self.at += 2
                named[text] = self.expression()
                if closer != ")":
                    self.variables[text] = named[text]
            elif kind == "sign" and text not in CLOSERS:
                self.at += 1
            else:
                values.append(self.expression())
        self.walker.depth -= 1
        return values, named

    def _loop_header(self) -> None:
        """A loop's variable stands for all of its values at once."""
        names = self.tokens[self.at + 1 : self.at + 12]
        count = next((at for at, name in enumerate(names) if name in (("name", "in"), ("name", "of"))), None)
        self.at += 1
        if count is None:
            return
        self.at += count + 1
        value = self.expression()
        bound = [text for kind, text in names[:count] if kind == "name" and text not in ("const", "let", "var")]
        if value == ENVIRONMENT and len(bound) == 1:  # names alone, until they are looked up
            value = code_calls.ANY_NAME
        if bound:
            self.variables[bound[-1]] = value
        if names[0] == ("sign", "("):
            self.take(")")

    def expression(self) -> Value:
        value = self._term()
        pieces: list[str] = []
        while sign := self.take("+", "/", "%", "||", "??", "or", "?", "if", "..", *COMPARISONS, *self._joiners()):
            right = self._term()
            if sign in ("||", "??", "or", "if"):
                continue
            if sign in (*COMPARISONS, "?"):
                value, pieces = UNKNOWN, []
            elif isinstance(value, list) and isinstance(right, list):
                self.walker.spend(len(value) + len(right))
                value = value + right
            elif sign == "%":
                value = code_calls.filled(
                    self.walker, text_of(value), "%s", right if isinstance(right, list) else [right]
                )
            else:
                pieces.append("/" * (sign == "/") + text_of(right))
                self.walker.spend(len(pieces[-1]))
        if pieces:
            self.walker.spend(len(text_of(value)))
        return "".join([text_of(value), *pieces]) if pieces else value

    def _joiners(self) -> tuple[str, ...]:
        return (".",) if self.language in SIGILS else ()

    def _term(self) -> Value:
        while self.take("await", "new", "%", "@", "*", "\\"):
            continue
        kind, text = self.peek()
        if kind == "sign" and text not in CLOSERS:
            return UNKNOWN
        self.at += 1
        if kind == "name":
            return self._trailers(self.variables.get(text, UNKNOWN), text)
        if kind == "sign":
            values, named = self.items(CLOSERS[text])
            values += [f"{name}={text_of(value)}" for name, value in named.items()]
            return self._trailers(values[0] if text == "(" and len(values) == 1 else values, "")
        value = text if kind == "string" else self._interpolated(text)
        if kind == "command":
            value = self.walker.run_text(value, self.scope.child(), None)
        return self._trailers(value, "")

    def _trailers(self, value: Value, name: str) -> Value:
        """Members, calls and subscripts. `name` is the dotted name so far; `owner` is the value before its dot."""
        owner: Value = UNKNOWN
        while True:
            kind, text = self.peek()
            is_member = kind == "sign" and text in MEMBER_SIGNS and not (text == "." and self.language in SIGILS)
            if is_member and self.peek(1)[0] == "name":
                member = self.peek(1)[1]
                self.at += 2
                name, owner = f"{name[-64:]}.{member}", value
                value = self.variables.get(name) or code_calls.member(self.walker, self.scope, owner, member)
            elif self.take("("):
                values, named = self.items(")")
                value = Call(self.walker, self.scope, self.language, name, owner, values, named).result()
                name = text_of(value)[:64] if name == "require" or name == "__import__" else ""
            elif self.take("[") or (value == ENVIRONMENT and self.language == "perl" and self.take("{")):
                bare = self.peek()[1] if text == "{" and self.peek(1) == ("sign", "}") else ""
                keys, _ = self.items(CLOSERS[text])
                value, name = code_calls.item(self.walker, self.scope, value, bare or text_of(keys)), ""
            elif self._is_bare_call(name):
                return self._bare_call(name, owner)
            else:
                return value

    def _is_bare_call(self, name: str) -> bool:
        """`system "ls"`, in the languages that need no brackets."""
        kind, text = self.peek()
        has_argument = kind != "sign" or text in ("%", "@", "[")
        return has_argument and self.language not in ("python", "javascript") and code_calls.is_known(name)

    def _bare_call(self, name: str, owner: Value) -> Value:
        self.walker.depth += 1
        check_depth(self.walker.depth)
        values = [self.expression()]
        while self.take(",") or (self.language == "awk" and self.peek()[0] != "sign"):
            values.append(self.expression())
        self.walker.depth -= 1
        return Call(self.walker, self.scope, self.language, name, owner, values, {}).result()

    def _interpolated(self, text: str) -> str:
        if self.language in SIGILS:
            first, *pieces = text.split("$")
            return first + "".join(map(self._with_variable, pieces))
        first, *pieces = text.split(TEMPLATE_OPENERS.get(self.language, "${"))
        for at, piece in enumerate(pieces):
            code, _, rest = piece.partition("}")
            pieces[at] = self._value_of(code) + rest
        return first + "".join(pieces)

    def _with_variable(self, piece: str) -> str:
        end = next((at for at, char in enumerate(piece) if not (char.isalnum() or char == "_")), len(piece))
        if piece.startswith("ENV{") and "}" in piece:
            end = piece.index("}") + 1
        return self._value_of("$" + piece[:end]) + piece[end:]

    def _value_of(self, code: str) -> str:
        self.walker.depth += 1
        check_depth(self.walker.depth)
        reader = CodeReader(self.walker, self.scope, self.language, code, self.variables)
        value = text_of(reader.expression())
        self.walker.depth -= 1
        self.walker.spend(len(value))
        return value if value.count(MARK) % 2 == 0 else UNKNOWN
