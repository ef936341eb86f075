"""Any text is read or refused, and what is read can be edited and put back. Needs atheris.

python3 -m tests.fuzz.fuzz_json_editor -max_total_time=120
"""

import sys
import tempfile
from pathlib import Path

import atheris

import tests.support  # noqa: F401

with atheris.instrument_imports(include=["failproofai"]):
    from failproofai import jsonc
    from failproofai.edits.json_text import canonical, edited, parse
    from failproofai.errors import Refusal
    from tests.edits.test_json_text import documents


def read(reader, text):
    try:
        return reader(text, "")
    except Refusal:
        return None


def try_one(raw):
    text = raw.decode(errors="replace")
    value, as_jsonc = read(parse, text), read(jsonc.parse, text)
    if value is None:
        return
    assert as_jsonc is None or canonical(as_jsonc) == canonical(value), "the two readers disagree"
    grown = {**value, "a key that no input has": [{"b": None}]}
    for new in (grown, dict(list(value.items())[1:]), dict.fromkeys(value, [])):
        assert canonical(parse(edited(text, new), "")) == canonical(new)
    assert not value or edited(edited(text, grown), value) == text


if __name__ == "__main__":
    corpus = Path(tempfile.mkdtemp(prefix="failproofai-fuzz-"))
    for number, (_, _, seed) in enumerate(documents(100)):
        (corpus / str(number)).write_bytes(seed.encode())
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/", "-max_len=300", str(corpus)], try_one)
    atheris.Fuzz()
