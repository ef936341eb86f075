"""Fuzzes the shell reader, the policies and the commented-JSON reader. Needs atheris.

python3 -m tests.fuzz.fuzz_hook_input -max_total_time=120
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["failproofai"]):
    import importlib
    import pkgutil

    from failproofai import jsonc, policies, shell
    from failproofai.errors import Refusal
    from tests.shell.test_properties import judge

    for package in (shell, policies):  # most of their modules load on demand, which would be too late
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)


def check(data):
    text = data.decode("utf-8", "replace")
    judge(text)
    try:
        value = jsonc.parse(text, "input")
    except Refusal:
        return
    assert json.dumps(jsonc.parse(f"/* a */{json.dumps(value, indent=1)}// b", "input")) == json.dumps(value)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        files = (Path(__file__).parent.parent / "fixtures/cases").glob("*.jsonl")
        for number, line in enumerate(line for file in files for line in file.read_text().splitlines()):
            Path(corpus, str(number)).write_text(json.loads(line)["input"].get("command", line))
        atheris.Setup([*sys.argv, "-timeout=10", f"-artifact_prefix={tempfile.gettempdir()}/", corpus], check)
        atheris.Fuzz()
