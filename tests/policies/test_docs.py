"""The policy reference is generated from the catalogue, and the guides' examples run."""

import json
import os
import re
import shlex
import shutil
import sys

from failproofai.policies.catalogue import ALWAYS_ON, BUILTINS, RECOMMENDED
from tests.support import ROOT, HostTest

REFERENCE = ROOT / "docs/policies.md"


def current_reference():
    lines = ["| Policy | Recommended | What it does | Parameters and defaults |", "|---|---|---|---|"]
    for name, builtin in BUILTINS.items():
        status = "always on" if name == ALWAYS_ON else "yes" * (name in RECOMMENDED)
        params = ", ".join(f"`{key}`: `{json.dumps(value)}`" for key, value in builtin.params.items())
        lines.append(f"| `{name}` | {status} | {builtin.summary} | {params} |")
    table = "\n".join(lines)
    return re.sub(
        r"(?s)(<!-- Generated.*?-->\n).*?(<!-- end)", lambda m: f"{m[1]}{table}\n\n{m[2]}", REFERENCE.read_text()
    )


class DocsTest(HostTest):
    def test_the_reference_is_current(self):
        self.assertEqual(REFERENCE.read_text(), current_reference(), "run python3 -m tests.policies.test_docs --write")

    def test_the_example_config_and_cases(self):
        blocks = dict(re.findall(r"(?s)```(json\w*)\n(.*?)```", REFERENCE.read_text()))
        self.assertIn("0 wrong", self.host.ok("policies", "test", "--cases", self.host.write("cases", blocks["json"])))
        self.host.write(".failproofai/policies-config.json", blocks["jsonc"])
        self.assertIn("Ask the operator.", self.host.denial("sudo id"))
        self.host.ok("policies")

    def test_the_guide(self):
        self.host.env["PATH"] = os.environ["PATH"]
        guide = (ROOT / "docs/custom-policies.md").read_text()
        examples = re.findall(r"(?s)`~/([^`]+)`:\n\n```\w+\n(.*?)```\n\n```console\n(.*?)```", guide)
        self.assertEqual(len(examples), 3)
        for path, content, session in examples if shutil.which("node") else examples[:2]:
            self.host.write(path, content)
            for command, expected in re.findall(r"\$ failproofai (.*)\n(.*)", session):
                self.assertEqual(self.host.run(*shlex.split(command)).stdout.splitlines()[0], expected)


if __name__ == "__main__" and "--write" in sys.argv:
    REFERENCE.write_text(current_reference())
