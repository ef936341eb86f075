"""The entries in config.toml without which Codex silently skips a hook."""

from pathlib import Path
from unittest import mock

import tests.support  # noqa: F401
from failproofai.edits.toml_syntax import Document
from failproofai.harnesses.codex import trust
from tests.harnesses.test_command_wiring import THEIRS, UPSTREAM, WiringTest, hook_file

CONFIG = ".codex/config.toml"


class Trust(WiringTest):
    def state(self):
        """The trust of each PreToolUse handler, by position."""
        entries = Document((self.host.home / CONFIG).read_text(), CONFIG).value["hooks"]["state"]
        return {key.partition("pre_tool_use:")[2]: value for key, value in entries.items() if "pre_tool_use" in key}

    def table(self, position, lines):
        return f'[hooks.state."{self.host.home}/.codex/hooks.json:pre_tool_use:{position}"]\n{lines}\n\n'

    def test_hashes_that_codex_gave(self):
        handler = {"type": "command", "command": "failproofai --hook X", "unknown": 1}
        document = hook_file("codex", {**handler, "timeout": 30, "onFailure": "block"}, handler)
        with mock.patch.object(trust, "is_ours", bool):
            hashes = trust.our_hashes(Path("/h"), document)
        expected = {
            "/h:pre_tool_use:0:0": "sha256:0300a55ec20b54d144167f155048db8ff332b3b82567c110ea9bcd406e52e954",
            "/h:pre_tool_use:1:0": "sha256:2d5093eaae687440aa55c9914773b792000d507903d67b9fa61e553edf3f4864",
        }
        self.assertEqual(hashes, expected)

    def test_nobody_elses_hook_becomes_trusted(self):
        self.host.write(".codex/hooks.json", hook_file("codex", THEIRS))
        self.installed("codex")
        self.assertEqual(list(self.state()), ["1:0"])

    def test_other_peoples_trust_follows_their_hooks_when_they_move(self):
        first, second = {"trusted_hash": "first", "enabled": False}, {"trusted_hash": "second"}
        document = hook_file("codex", UPSTREAM, THEIRS, THEIRS, THEIRS)
        document["hooks"]["PreToolUse"][1]["hooks"].insert(0, UPSTREAM)
        self.host.write(".codex/hooks.json", document)
        tables = {
            "0:0": 'trusted_hash = "upstream"',
            "1:1": 'trusted_hash = "first"\nenabled = false',
            "3:0": 'trusted_hash = "second"',
        }
        self.host.write(CONFIG, "[hooks.state]\n\n" + "".join(self.table(*each) for each in tables.items()))
        self.installed("codex")
        self.assertEqual(self.state(), {"0:0": mock.ANY, "1:0": first, "3:0": second})
        self.uninstall("codex")
        self.assertEqual(self.state(), {"0:0": first, "2:0": second})

    def test_a_hook_switched_off_in_codex_is_found_and_mended_and_one_switched_on_is_fine(self):
        self.installed("codex")
        text = (self.host.home / CONFIG).read_text()
        self.host.write(CONFIG, text + "enabled = true\n")
        self.host.ok("doctor")
        self.host.write(CONFIG, text + "enabled = false\n")
        self.check_doctor_finds("enabled = false")
        self.host.ok("doctor", "--fix")
        self.assertEqual((self.host.home / CONFIG).read_text(), text)

    def test_a_config_that_cannot_take_the_entries_is_refused_and_nothing_is_written(self):
        for text, cause in (("a = 1\nb = oops\n", "config.toml, line 2"), ("hooks = true\n", "hooks must be a table")):
            self.host.write(CONFIG, text)
            done = self.install("codex")
            self.assertEqual((done.returncode, self.files()), (1, {CONFIG: text.encode()}))
            self.assertIn(cause, done.stderr)
