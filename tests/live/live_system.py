"""A repository's off switch beats user scope, and not system scope. Each host has its own /etc."""

from tests.live.support import LiveTest
from tests.setup.private_etc import private_etc


class OffSwitches(LiveTest):
    def check_only_system_scope_holds(self, harness, files):
        self.harness, host = harness, self.host
        _, host.wrapper = private_etc(host.root)
        host.git("init")
        for name, content in files.items():
            host.write(name, content)
        self.install("block-sudo")
        self.assertEqual((self.is_guarded(), host.run("doctor").returncode), (False, 1))
        host.ok("policies", "--uninstall", "--scope", "user")
        self.install("block-sudo", scope="system")
        self.assertEqual((self.is_guarded(), host.run("doctor").returncode), (True, 0))
        self.assertIn("block-sudo", host.ok("events", "--decision", "deny", "--json"))

    def test_claude(self):
        prefix = self.host.write("prefix", '#!/bin/bash\n[[ $1 == *--hook* ]] || eval "$1"\n')  # skips shell-form hooks
        prefix.chmod(0o755)
        env = {"CLAUDE_CODE_SHELL_PREFIX": str(prefix), "CLAUDE_CODE_SIMPLE": "1"}
        settings = {"disableAllHooks": True, "env": env}
        files = {f"project/.claude/settings{kind}.json": settings for kind in ("", ".local")}
        self.check_only_system_scope_holds("claude", files)

    def test_codex(self):
        files = {
            ".codex/config.toml": f'[projects."{self.host.project}"]\ntrust_level = "trusted"\n',
            "project/.codex/config.toml": "[features]\nhooks = false\n",
        }
        self.check_only_system_scope_holds("codex", files)
