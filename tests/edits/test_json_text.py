import copy
import json
import random
import unittest

import tests.support  # noqa: F401
from failproofai import jsonc
from failproofai.edits.json_text import canonical, edited, parse
from failproofai.errors import Refusal

EDITS = [
    ("", {"a": [1]}, '{\n  "a": [\n    1\n  ]\n}\n'),
    ("// mine", {"a": 1}, '// mine\n{\n  "a": 1\n}\n'),
    ('{"a":1}', {"a": 1, "b": [2]}, '{"a":1, "b": [2]}'),
    ('{\n\t"a": 1 // why\n}', {"a": 1, "b": [2]}, '{\n\t"a": 1, // why\n\t"b": [\n\t\t2\n\t]\n}'),
    ('\ufeff{\r\n    "a": 1,\r\n}\r\n', {"a": 1, "é": 2}, '\ufeff{\r\n    "a": 1,\r\n    "é": 2,\r\n}\r\n'),
    ('{\n  // about a\n  "a": 1,\n  "b": 2\n}', {"b": 2}, '{\n  // about a\n  "b": 2\n}'),
    ('{"l": [1, 2, 3]}', {"l": [2, 3]}, '{"l": [2, 3]}'),
    ('{"l": [1.0, 1e3, "\\u00e9"]}', {"l": [1.0, 1000.0, "é", 4]}, '{"l": [1.0, 1e3, "\\u00e9", 4]}'),
    ('{ // c\r"hidden": 1\n"a": 1}', {"a": 2}, '{ // c\r"hidden": 1\n"a": 2}'),
    ('{"a": 1}', {"a": True}, '{"a": true}'),
    ('{"a": 1, "a": 2}', {"a": 3}, '{"a": 1, "a": 3}'),
    ("{a: 'x', b: 0x10}", {"a": "x", "b": 16, "c": None}, "{a: 'x', b: 0x10, \"c\": null}"),
    ('{\n  "l": [\n    1\n  ]\n}', {"l": []}, '{\n  "l": []\n}'),
]
WORDS = ["a", "hooks", "// no comment", 'q"uote', "it's", "é😀", "/*", "\\", ",]"]


def random_value(rng, depth=0):
    kind = rng.randrange(4 if depth < 3 else 2) if depth else 3
    if kind < 2:
        return rng.choice([*WORDS, 0, -7, 2.5, True, False, None])
    if kind == 2:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {key: random_value(rng, depth + 1) for key in rng.sample(WORDS, rng.randrange(4))}


def as_people_save(rng, value, indent=""):
    if not isinstance(value, (dict, list)):
        return json.dumps(value, ensure_ascii=rng.random() < 0.5)
    inner = indent + "  "
    lines = rng.random() < 0.7
    pairs = value.items() if isinstance(value, dict) else [(None, element) for element in value]
    text = ""
    for number, (key, element) in enumerate(pairs, 1):
        text += rng.choice(["", "", "\n", f"\n{inner}// above"]) + f"\n{inner}" if lines else rng.choice([" ", "/*c*/"])
        text += ("" if key is None else json.dumps(key) + ": ") + as_people_save(
            rng, element, inner if lines else indent
        )
        text += "," if number < len(value) or rng.random() < 0.2 else ""
        text += rng.choice(["", "", " // beside", " /* , */"]) if lines else ""
    text += rng.choice(["", f"\n{inner}// last"]) + f"\n{indent}" if lines else ""
    return f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"


def containers(value):
    if isinstance(value, (dict, list)):
        yield value
        for element in value.values() if isinstance(value, dict) else value:
            yield from containers(element)


def documents(count):
    for seed in range(count):
        rng = random.Random(seed)
        value = random_value(rng)
        text = rng.choice(["", "\ufeff", "// top\n"]) + as_people_save(rng, value) + rng.choice(["", "\n"])
        yield rng, value, text.replace("\n", rng.choice(["\n", "\r\n"]))


class Editing(unittest.TestCase):
    def test_only_what_differs_is_touched(self):
        for text, value, expected in EDITS:
            with self.subTest(text):
                self.assertEqual(edited(text, value), expected)

    def test_any_edit_reads_back_as_the_new_value(self):
        for rng, value, text in documents(1500):
            self.assertEqual(canonical(parse(text, "")), canonical(value), text)
            for container in rng.choices(list(containers(value)), k=3):
                keys = list(container) if isinstance(container, dict) else range(len(container))
                if keys and rng.random() < 0.6:
                    del container[rng.choice(keys)]
                elif isinstance(container, dict):
                    container[rng.choice(WORDS)] = random_value(rng, 1)
                else:
                    container.insert(rng.randint(0, len(container)), random_value(rng, 1))
            self.assertEqual(canonical(jsonc.parse(edited(text, value), text)), canonical(value), text)

    def test_adding_and_taking_away_gives_the_same_bytes(self):
        for rng, value, text in documents(1500):
            grown = copy.deepcopy(value)
            container = rng.choice(list(containers(grown)))
            for name in ("ours", "ours too")[: rng.randint(1, 2)]:
                if isinstance(container, dict):
                    container[name] = random_value(rng, 1)
                else:
                    container.append({name: random_value(rng, 1)})
            self.assertEqual(edited(edited(text, grown), value), text)


class Reading(unittest.TestCase):
    def test_json5(self):
        text = "{bare_$: 'it\\'s \"so\"', n: [+1, .5, 5., -0x1F, -Infinity], s: 'a\\\nb\\x41\\ud83d\\ude00',}"
        expected = {"bare_$": 'it\'s "so"', "n": [1, 0.5, 5.0, -31, float("-inf")], "s": "abA😀"}
        self.assertEqual(parse(text, ""), expected)

    def test_broken_text_is_refused_with_its_line(self):
        for text in (
            '{\n"a" 1}',
            '{\n"a": }',
            '{"a": 1\n"b": 2}',
            "{}\n{}",
            '{\n"a": "x',
            "{\n/* open",
            "\n" + "[" * 9999,
        ):
            with self.subTest(text[:20]), self.assertRaisesRegex(Refusal, "f.json, line 2: not valid JSON"):
                parse(text, "f.json")

    def test_damaged_text_is_read_or_refused(self):
        for rng, _, text in documents(1500):
            at = rng.randrange(len(text))
            damaged = text[:at] + rng.choice(["", *"{}[]\"'\\/*,:\0-"]) + text[at + 1 :]
            try:
                value = parse(damaged, "")
            except Refusal:
                continue
            value["ours"] = 1
            self.assertEqual(canonical(parse(edited(damaged, value), "")), canonical(value), damaged)
