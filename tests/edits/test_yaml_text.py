import random
import unittest

import tests.support  # noqa: F401
from failproofai.edits import yaml_text
from failproofai.errors import Refusal

KEYS = ("plugins", "enabled")
# Each text, and the list that it holds under KEYS.
EDITABLE = [
    ("", []),
    ("# only a comment\n", []),
    ("model: x\n", []),
    ("model: x", []),
    ("---\nmodel: x  # café\n\n# the end\n", []),
    ("plugins:\n", []),
    ("plugins:  # none yet\nmodel: x\n", []),
    ("plugins: {}\n", []),
    ("plugins: {disabled: [a]}\n", []),
    ("plugins:\n    disabled:\n        - a\nmodel: x\n", []),
    ("plugins:\n  enabled:\n  disabled: []\n", []),
    ("plugins:\n  enabled:", []),
    ("plugins:\n  enabled: []  # none\n", []),
    ("plugins:\n  enabled: [a, 'b']\n", ["a", "b"]),
    ("plugins:\n  enabled: [\n    a,  # first\n    b,\n  ]\n", ["a", "b"]),
    ("plugins:\n  enabled:\n  - a\n  - b\n", ["a", "b"]),
    ('"plugins":\n  enabled:\n    # why\n      - a # this\n', ["a"]),
    ('{\n  "plugins": {"enabled": ["a"]}\n}\n', ["a"]),
    ("plugins:\n  enabled: [old]\nplugins:\n  enabled: [a]\n", ["a"]),
    ("prompt: |\n  plugins:\n    enabled: [no]\nother:\n  plugins: 1\n", []),
    ("prompt: 'one\n\n  plugins: two'\n", []),
    ("base: &base {a: 1}\nmore:\n  <<: *base\n", []),
]


def as_saved(text):
    return text, text.replace("\n", "\r\n"), "\ufeff" + text


class Reading(unittest.TestCase):
    def test_values(self):
        cases = {
            "a: 1\nb: yes\nc: ~\nd: 'no'\ne: 1.5": {"a": 1, "b": True, "c": None, "d": "no", "e": 1.5},
            "a: http://x/#y # z\nb: c:d": {"a": "http://x/#y", "b": "c:d"},
            "a: 'it''s'\nb: \"\\u00e9\\n\"": {"a": "it's", "b": "é\n"},
            "a: one\n  two\nb: >-\n  three\n\n  four\n": {"a": "one two", "b": "three four"},
            "a:\n- b: 1\n  c: 2\n- - 3\n-\n": {"a": [{"b": 1, "c": 2}, [3], None]},
            "a: {b: [1, c d], e}\n...\n": {"a": {"b": [1, "c d"], "e": None}},
            "a: &x\n  b: 1\nc:\n  <<: *x\n  d: 2": {"a": {"b": 1}, "c": {"b": 1, "d": 2}},
        }
        for text, value in cases.items():
            for saved in as_saved(text):
                with self.subTest(saved):
                    self.assertEqual(yaml_text.parse(saved, "c.yaml"), value)

    def test_a_mistake_is_refused_with_its_line(self):
        cases = {
            "a: 1\n  b: 2": 2,
            "a:\n    b: 1\n  c: 2": 3,
            "a:\n\tb: 1": 2,
            "a: 1\nb: c: d": 2,
            "a: 1\nb: 'open": 2,
            "a: [1,\n2": 2,
            "a: 1\n---\nb: 2": 2,
            "a: *gone": 1,
            "# note\ra: 1\r": 1,
            "- a list": 1,
            "a: " + "[" * 5000: 1,
        }
        for text, line in cases.items():
            with self.subTest(text[:20]), self.assertRaisesRegex(Refusal, f"c.yaml, line {line}:"):
                yaml_text.parse(text, "c.yaml")


class Editing(unittest.TestCase):
    def test_a_word_is_added_and_removing_it_restores_the_bytes(self):
        for text, before in EDITABLE:
            for saved in as_saved(text):
                with self.subTest(saved):
                    edited = yaml_text.added(saved, "c.yaml", KEYS, "ours")
                    self.assertEqual(yaml_text.parse(edited, "")["plugins"]["enabled"], ["ours", *before])
                    self.assertEqual(edited.count("\r\n"), edited.count("\n") if "\r" in saved else 0)
                    self.assertEqual(yaml_text.removed(edited, "c.yaml", (*KEYS, 0)), saved)

    def test_a_new_item_takes_the_indent_of_the_others(self):
        edited = yaml_text.added("plugins:\n   enabled:\n   - a\n", "", KEYS, "ours")
        self.assertEqual(edited, "plugins:\n   enabled:\n   - ours\n   - a\n")

    def test_a_key_of_ours_stays_once_it_holds_more(self):
        edited = yaml_text.added("", "", KEYS, "ours") + "    - theirs\n"
        left = yaml_text.removed(edited, "", (*KEYS, 0))
        self.assertEqual(yaml_text.parse(left, ""), {"plugins": {"enabled": ["theirs"]}})

    def test_what_cannot_be_edited_safely_is_refused_with_the_lines_to_add(self):
        for text in (
            "a: &list [x]\nplugins:\n  enabled: *list\n",
            "plugins:\n  enabled: &list [x]\nother: *list\n",
            "base: &base\n  enabled: [x]\nplugins:\n  <<: *base\n",
            "plugins:\n  enabled: all\n",
            "plugins: [a]\n",
        ):
            with self.subTest(text), self.assertRaisesRegex(Refusal, "plugins:\n +enabled:\n +- ours"):
                yaml_text.added(text, "c.yaml", KEYS, "ours")

    def test_damaged_texts_are_edited_rightly_or_refused(self):
        choose = random.Random(4)
        for _ in range(3000):
            text = choose.choice(EDITABLE)[0]
            at = choose.randint(0, len(text))
            text = text[:at] + choose.choice(" \n\t:-'\"[]{},#&*|\\") + text[at + choose.randint(0, 2) :]
            try:
                edited = yaml_text.added(text, "", KEYS, "ours")
                left = yaml_text.removed(edited, "", (*KEYS, 0))
            except Refusal:
                continue
            self.assertEqual(yaml_text.parse(edited, "")["plugins"]["enabled"][0], "ours", text)
            self.assertNotIn("ours", left, text)
