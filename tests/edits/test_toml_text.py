"""Reading TOML, and editing it in place."""

import contextlib
import random
import sys
import unittest

import tests.support  # noqa: F401
from failproofai.edits import toml_text
from failproofai.edits.toml_syntax import Document, Verbatim
from failproofai.errors import Refusal

CONFIG = '''# Codex
model = "gpt-5.5"  # the default
notify = [
  "say", # [not.a.header]
  'C:\\done',
]
developer_instructions = """
[hooks.state."decoy"]
Grüße, "quoted" \\
   and joined\\u00e9"""
raw = \'\'\'a \\n '' b\'\'\'
tui.theme = "dark"
when = 1979-05-27 07:32:00Z

[mcp_servers . "a b"]
env = { KEY = "v", nested.ratio = 1.5e3, on = true }

[[hooks.Stop]]
[[hooks.Stop.hooks]]
command = "one"
[[hooks.Stop]]
matcher = ""

[hooks.state]

[hooks.state."/h/hooks.json:stop:0:0"]
trusted_hash = "sha256:1"
'''
KEY = ("hooks", "state", '/h "q"/é\\.json:stop:1:0', "trusted_hash")


def parse(text):
    return Document(text, "config.toml").value


def with_value(text, key, value):
    wanted = parse(text)
    toml_text.put(wanted, key, value)
    return toml_text.edited(text, wanted, "config.toml")


def plain(value):
    """Numbers and dates, which we keep as text, become None."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value if isinstance(value, (str, bool)) else None


def mutations(count):
    chance, lines = random.Random(4), CONFIG.splitlines(keepends=True)
    for _ in range(count):
        picked = chance.choices(lines, k=chance.randint(1, 6)) if chance.random() < 0.5 else lines
        text = "".join(picked)
        at = chance.randrange(len(text))
        yield text[:at] + chance.choice(["", "", *"[]\"'.=,{}#\n\\"]) + text[at + chance.randint(0, 1) :]


class Reading(unittest.TestCase):
    def test_values(self):
        value = parse(CONFIG)
        self.assertEqual(value["notify"], ["say", "C:\\done"])
        self.assertEqual(value["developer_instructions"], '[hooks.state."decoy"]\nGrüße, "quoted" and joinedé')
        self.assertEqual(value["raw"], "a \\n '' b")
        self.assertEqual(value["mcp_servers"]["a b"]["env"]["nested"], {"ratio": Verbatim("1.5e3")})
        self.assertEqual(value["hooks"]["Stop"], [{"hooks": [{"command": "one"}]}, {"matcher": ""}])
        self.assertEqual(parse("\ufeff" + CONFIG.replace("\n", "\r\n")), value)

    def test_a_mistake_is_refused_with_its_line(self):
        mistakes = ["[a]\n[a]", "a = 1\na = 2", "a = {}\n[a.b]", "a.b = 1\n[a]", '\na = "x', "\na = yes", "\na = 1 2"]
        for text in [*mistakes, "\n# old Mac\ra = 1\r", '\na = "\\q"', "\na = " + "[" * 5000]:
            with self.subTest(text[:20]), self.assertRaisesRegex(Refusal, "config.toml, line 2: not valid TOML"):
                parse(text)

    @unittest.skipIf(sys.version_info < (3, 11), "needs tomllib")
    def test_whatever_tomllib_reads_is_read_alike(self):
        import tomllib

        for text in mutations(1500):
            try:
                expected = tomllib.loads(text)
            except tomllib.TOMLDecodeError:
                continue
            self.assertEqual(plain(parse(text)), plain(expected), text)


class Editing(unittest.TestCase):
    def test_adding_and_removing_gives_the_same_bytes_back(self):
        for text in (
            CONFIG,
            "\ufeff" + CONFIG.replace("\n", "\r\n"),
            CONFIG.rstrip(),
            "",
            "# only a comment",
            "\ufeff",
        ):
            with self.subTest(text[:12]):
                added = with_value(text, KEY, "sha256:2")
                self.assertTrue(added.startswith(text))
                self.assertEqual(toml_text.lookup(parse(added), *KEY), "sha256:2")
                self.assertEqual(added.count("\r\n"), added.count("\n") if "\r" in text else 0)
                self.assertEqual(with_value(added, KEY, None), text)

    def test_removing_the_first_table_leaves_no_empty_line(self):
        self.assertEqual(with_value("[a]\nx = 1\n\n[b]\nx = 1\n", ("a", "x"), None), "[b]\nx = 1\n")

    def test_a_value_goes_where_its_table_is(self):
        cases = {
            "[features]\nx = 1\n\n[b]\n": "[features]\nx = 1\nhooks = true\n\n[b]\n",
            "[features] # mine\nhooks = false # why\n": "[features] # mine\nhooks = true # why\n",
            "features.x = 1\n[b]\n": "features.x = 1\nfeatures.hooks = true\n[b]\n",
            "features = {x = 0x1} # why\n": "features = { x = 0x1, hooks = true } # why\n",
            "[features.sub]\nx = 1\n": "[features.sub]\nx = 1\n\n[features]\nhooks = true\n",
        }
        for before, after in cases.items():
            self.assertEqual(with_value(before, ("features", "hooks"), True), after)

    def test_what_cannot_be_edited_is_refused_with_the_lines_to_add(self):
        with self.assertRaises(Refusal) as refused:
            toml_text.edited("[[a]]\n", {"a": [{}, {"b": True}], "c": {"d": "e"}}, "config.toml")
        self.assertIn('Add this by hand:\na = [{}, { b = true }]\n[c]\nd = "e"\n', str(refused.exception))

    def test_any_text_that_can_be_read_can_be_edited(self):
        readable = {}
        for text in mutations(600):
            with contextlib.suppress(Refusal):
                readable[text] = parse(text)
        self.assertTrue(readable)
        for text, wanted in readable.items():
            toml_text.put(wanted, KEY, "new")
            self.assertEqual(parse(toml_text.edited(text, wanted, "config.toml")), wanted)
