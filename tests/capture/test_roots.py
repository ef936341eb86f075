"""`harness list|add-path|remove-path`, and the variables that move or add session stores."""

import json
import shutil

from failproofai import harnesses
from tests.capture.support import CaptureTest, install_sample, stored

AGY = ".gemini/antigravity-cli"
# harness: its folder, its session store, and a variable that moves it with the value that it then has
PLACES = {
    "claude": (".claude", ".claude/projects", "CLAUDE_CONFIG_DIR", ".claude"),
    "codex": (".codex", ".codex/sessions", "CODEX_HOME", ".codex"),
    "copilot": (".copilot", ".copilot/session-state", "COPILOT_HOME", ".copilot"),
    "cursor": (".cursor", ".cursor/projects", "CURSOR_DATA_DIR", ".cursor"),
    "opencode": (".local/share/opencode", ".local/share/opencode/opencode.db", "XDG_DATA_HOME", ".local/share"),
    "pi": (".pi", ".pi/agent/sessions", "PI_CODING_AGENT_DIR", ".pi/agent"),
    "hermes": (".hermes", ".hermes/state.db", "HERMES_HOME", ".hermes"),
    "openclaw": (".openclaw", ".openclaw/agents/main/agent/openclaw-agent.sqlite", "OPENCLAW_HOME", ""),
    "factory": (".factory", ".factory/sessions", "FACTORY_HOME_OVERRIDE", ""),
    "devin": (".local/share/devin", ".local/share/devin/cli/sessions.db", "XDG_DATA_HOME", ".local/share"),
    "antigravity": (AGY, f"{AGY}/brain", "ANTIGRAVITY_HOME", AGY),
    "goose": (".local/share/goose", ".local/share/goose/sessions/sessions.db", "XDG_DATA_HOME", ".local/share"),
}  # fmt: skip


class Roots(CaptureTest):
    def setUp(self):
        super().setUp()
        self.other = self.host.root / "other"
        install_sample("claude", self.other)

    def test_a_path_that_holds_no_session_draws_a_warning(self):
        self.assertIn("no session of cursor", self.host.run("harness", "add-path", "cursor", self.other).stderr)
        self.assertEqual(self.host.run("harness", "add-path", "claude", self.other).stderr, "")

    def test_every_harness_from_its_folder_its_store_or_its_variable(self):
        for name in harnesses.NAMES[1:]:
            install_sample(name, self.other)
        added = [
            {
                f"FAILPROOFAI_{name.upper()}_EXTRA_PATHS": f"Lab={self.other / place[n]}"
                for name, place in PLACES.items()
            }
            for n in (0, 1)
        ]
        moved = {place[2]: str(self.other / place[3]) for place in PLACES.values()}
        for env, prefix in ((added[0], "lab-"), (added[1], "lab-"), (moved, "")):
            shutil.rmtree(self.host.state, ignore_errors=True)
            self.host.run("backfill", "--since", "all", env=env)
            agents = {event["harness"]: event["agent_id"] for event in stored(self.host)}
            self.assertEqual(set(agents), set(harnesses.NAMES))
            self.assertEqual([agent for name, agent in agents.items() if not agent.startswith(prefix + name)], [])

    def test_add_list_and_remove(self):
        config = self.host.write(".failproofai/config.json", '{\n  // ours\n  "other": 1\n}\n')
        self.host.ok("harness", "add-path", "claude", "checkout=../../other/.claude")
        self.assertIn("Already", self.host.ok("harness", "add-path", "claude", f"checkout={self.other}/.claude/"))
        self.assertIn("// ours", config.read_text())
        self.assertIn(f"checkout={self.other}/.claude", self.host.ok("harness", "list", "claude"))
        self.assertEqual({event["agent_id"] for event in self.backfill(cwd="/")}, {"checkout-claude-project"})
        self.host.ok("harness", "remove-path", "claude", "checkout")
        self.assertEqual(json.loads(self.host.ok("harness", "list", "claude", "--json"))[0]["extra_paths"], [])

    def test_refusals_name_the_cause(self):
        self.transcript()
        (self.host.root / "link").symlink_to(self.other)
        self.host.ok("harness", "add-path", "claude", self.other / ".claude")
        for words, status, cause in (
            (("add-path", "claude", "x=/no/such/place"), 1, "no such file or folder"),
            (("add-path", "claude", f"CLAUDE={self.host.project}"), 1, "label 'claude' is already used"),
            (("add-path", "claude", f"x={self.host.root}/link/.claude/projects"), 1, "overlaps"),
            (("add-path", "claude", "x=~/.claude"), 1, "read by default"),
            (("add-path", "claude", "x="), 1, "names no path"),
            (("add-path", "cluade", "x=/"), 1, "Did you mean 'claude'?"),
            (("add-path", "claude"), 2, "harness add-path claude checkout="),
            (("remove-path", "claude", "nothing"), 1, "its labels are claude"),
            (("lsit",), 2, "Did you mean 'list'?"),
        ):
            done = self.host.run("harness", *words)
            self.assertEqual(done.returncode, status, words)
            self.assertIn(cause, done.stderr)

    def test_a_path_that_has_gone_is_reported_and_the_rest_is_read(self):
        env = {"FAILPROOFAI_CLAUDE_EXTRA_PATHS": f"gone=/no/such/place, {self.other}"}
        done = self.host.run("backfill", "--since", "all", env=env)
        self.assertEqual(done.returncode, 1)
        self.assertIn("/no/such/place: this added path of claude is not read: there is no such", done.stderr)
        self.assertEqual({event["agent_id"] for event in stored(self.host)}, {"other-claude-project"})

    def test_the_list_says_what_each_harness_does(self):
        rows = {line.split()[0]: line for line in self.host.ok("harness", "list").splitlines() if line}
        self.assertLessEqual(set(harnesses.NAMES), set(rows))
        self.assertRegex(rows["claude"], r"user, project, local +tools, prompts, stop +yes .* live, 2\.")
        self.assertIn("vendor documents", rows["devin"])
