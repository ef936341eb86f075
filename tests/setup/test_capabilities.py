import sys
import unittest

from tests.setup import capability_tables

from failproofai.harnesses.capabilities import describe  # isort: skip

TURN = "PreToolUse UserPromptSubmit Stop"
REQUIRED = {
    "claude": (
        "system user project local",
        f"{TURN} PermissionRequest SubagentStop PreCompact TaskCreated ConfigChange",
    ),
    "codex": ("system user project", f"{TURN} PermissionRequest SubagentStop PostToolUse"),
    "copilot": ("system user project", f"{TURN} PermissionRequest SubagentStop PostToolUse"),
    "cursor": ("system user project", TURN),
    "opencode": ("system user project", "PreToolUse UserPromptSubmit"),
    "pi": ("user project", TURN),
    "factory": ("system user project", f"{TURN} PreCompact"),
    "devin": ("user project", f"{TURN} PermissionRequest"),
    "antigravity": ("user project", "PreToolUse Stop"),
    "goose": ("user project", "PreToolUse Stop"),
    "hermes": ("user", "PreToolUse Stop"),
    "openclaw": ("user", TURN),
}


class Capabilities(unittest.TestCase):
    def test_each_harness_has_its_scopes_and_installs_the_hooks_that_block(self):
        for name, (scopes, blocks) in REQUIRED.items():
            with self.subTest(name):
                able = describe(name)
                self.assertEqual(able["scopes"], scopes.split())
                self.assertLessEqual(set(blocks.split()), set(able["blocks"]))
                self.assertEqual(not able["verified_on"], name in ("cursor", "devin", "antigravity"))

    @unittest.skipUnless(sys.platform == "linux", "the page gives Linux's paths")
    def test_the_page_is_current(self):
        written = capability_tables.PAGE.read_text(encoding="utf-8")
        self.assertEqual(written, capability_tables.page(), "run `python3 -m tests.setup.capability_tables`")
