"""Any text is refused, or gets our entry with nothing else changed. Needs atheris, and Python 3.11 for tomllib.

python3 -m tests.fuzz.fuzz_toml_and_yaml -max_total_time=120
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import tomllib

with atheris.instrument_imports(include=["failproofai"]):
    from failproofai.edits import toml_text, yaml_text
    from failproofai.edits.toml_syntax import Document
    from failproofai.errors import Refusal

KEY = ("hooks", "state", "/a b/hooks.json:0", "trusted_hash")
SEEDS = (
    '# a\nmodel = "m"\n[hooks.state]\n"x" = { enabled = false }\n[[t]]\nb = [1, \'c\', """d\ne"""]\n',
    "hooks.state.y.trusted_hash = 'z'\r\n[features]\r\nhooks = true # on",
    "model: m # a\nplugins:\n  enabled:\n    - one\n  disabled: [two, 'three']\ntext: |\n  a: b\n",
    "---\nplugins: {}\nlist:\n- a: &x 1\n  b: *x\n",
)


def try_toml(text):
    wanted = Document(text, "").value
    toml_text.put(wanted, KEY, "sha256:0")
    after = toml_text.edited(text, wanted, "")
    try:
        expected = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    toml_text.put(expected, KEY, "sha256:0")
    assert "nan" in text or tomllib.loads(after) == expected


def try_yaml(text):
    before = yaml_text.parse(text, "")
    after = yaml_text.parse(yaml_text.added(text, "", ("plugins", "enabled"), "ours"), "")
    assert after["plugins"]["enabled"][0] == "ours"
    assert {**after, "plugins": None} == {**before, "plugins": None}


def try_one(raw):
    for check in (try_toml, try_yaml):
        with suppress(Refusal, toml_text.NotATable):
            check(raw.decode(errors="replace"))


if __name__ == "__main__":
    corpus = Path(tempfile.mkdtemp(prefix="failproofai-fuzz-"))
    for number, seed in enumerate(SEEDS):
        (corpus / str(number)).write_bytes(seed.encode())
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/", "-max_len=300", str(corpus)], try_one)
    atheris.Fuzz()
