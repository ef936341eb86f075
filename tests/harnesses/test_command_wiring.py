"""Installing into the seven harnesses beside Claude Code that list hook commands in a file."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.harnesses.readings import BY_NAME, COMMAND_HOOKS
from tests.support import HostTest

FILES = {
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "copilot": (".copilot/hooks/failproofai.json", ".github/hooks/failproofai.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "factory": (".factory/hooks.json", ".factory/hooks.json"),
    "devin": (".config/devin/config.json", ".devin/config.json"),
    "antigravity": (".gemini/config/hooks.json", ".agents/hooks.json"),
    "goose": (".agents/plugins/failproofai/hooks/hooks.json",) * 2,
}
THEIRS = {"type": "command", "command": "notify-send 'Grüße'"}
UPSTREAM = {"type": "command", "command": '"/usr/bin/failproofai" --hook pre_tool_use --cli x', "timeout": 60}


def hook_file(name, *handlers):
    """A file of this harness with one entry on the tool gate for each handler."""
    events = {"PreToolUse": [{"hooks": [handler]} for handler in handlers]}
    if name == "cursor":
        return {"version": 1, "hooks": {"preToolUse": list(handlers)}}
    if name == "copilot":
        return {"version": 1, "hooks": events}
    return {"factory": events, "antigravity": {"failproofai": events}}.get(name, {"hooks": events})


def commands(value, event=""):
    """Each (event, handler) in a hook file of any of these shapes."""
    if isinstance(value, dict) and value.get("type") == "command":
        yield event, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from commands(item, event if key == "hooks" else key)
    elif isinstance(value, list):
        for item in value:
            yield from commands(item, event)


class WiringTest(HostTest):
    def new_host(self):
        host = super().new_host()
        (host.root / "bin").mkdir()
        (host.root / "bin/python3").symlink_to(sys.executable)
        host.env["PATH"] = f"{host.root}/bin"
        return host

    def install(self, *names, scope="user"):
        return self.host.run("policies", "--install", "block-sudo", "--cli", *names, "--scope", scope)

    def installed(self, *names):
        done = self.install(*names)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def uninstall(self, *names, scope="user"):
        self.host.ok("policies", "--uninstall", "--cli", *names, "--scope", scope)

    def files(self):
        paths = [path for path in self.host.home.rglob("*") if path.is_file() and ".failproofai" not in path.parts]
        return {str(path.relative_to(self.host.home)): path.read_bytes() for path in paths}

    def read(self, name):
        return json.loads((self.host.home / name).read_text())

    def check_doctor_finds(self, words):
        done = self.host.run("doctor")
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn(words, " ".join(done.stdout.split()))


class RoundTrips(WiringTest):
    def test_a_bare_home_is_left_bare(self):
        self.installed(*FILES)
        self.assertCountEqual(self.files(), [".codex/config.toml", *(user for user, _ in FILES.values())])
        self.host.ok("doctor")
        shutil.rmtree(self.host.state)
        self.uninstall(*FILES)
        self.assertEqual([path.name for path in self.host.home.iterdir() if path != self.host.state], ["project"])

    def test_files_as_people_save_them_come_back_byte_for_byte(self):
        styles = {
            "compact": lambda name, value: json.dumps(value),
            "tabs and CRLF": lambda name, value: json.dumps(value, indent="\t", ensure_ascii=False).replace(
                "\n", "\r\n"
            ),
            "comments": lambda name, value: (
                "// mine\n" * (name in ("cursor", "factory", "devin")) + json.dumps(value, indent=4)
            ),
        }
        for style, saved in styles.items():
            with self.subTest(style):
                self.host = self.new_host()
                for name, (path, _) in FILES.items():
                    self.host.write(path, saved(name, hook_file(name, THEIRS)))
                self.host.write(".codex/config.toml", '\ufeff# mine\r\nmodel = "é"')
                before = self.files()
                self.installed(*FILES)
                once = self.files()
                self.installed(*FILES)
                self.assertEqual(self.files(), once)
                self.uninstall(*FILES)
                self.assertEqual(self.files(), before)

    def test_upstreams_entries_are_replaced(self):
        for name, (path, _) in FILES.items():
            self.host.write(path, hook_file(name, UPSTREAM, THEIRS))
        self.installed(*FILES)
        for name, (path, _) in FILES.items():
            others = [each for _, each in commands(self.read(path)) if "failproofai-hook.py" not in str(each)]
            self.assertEqual(others, [THEIRS], name)

    def test_only_the_tool_gate_fails_closed(self):
        self.installed(*FILES)
        switches = {"codex": ("onFailure", "block"), "cursor": ("failClosed", True), "goose": ("on_failure", "block")}
        for name, switch in switches.items():
            closed = [event for event, each in commands(self.read(FILES[name][0])) if switch in each.items()]
            self.assertEqual(closed, [BY_NAME[name].word("PreToolUse")])

    def test_a_byte_order_mark_that_would_void_the_file_is_removed(self):
        for name in ("codex", "factory"):
            self.host.write(FILES[name][0], "\ufeff" + json.dumps(hook_file(name, THEIRS)))
            self.assertIn("byte order mark", self.install(name).stdout)
            self.assertIn(("PreToolUse", THEIRS), commands(self.read(FILES[name][0])))

    def test_a_file_that_the_harness_would_ignore_is_refused_and_nothing_is_written(self):
        for name, content, cause in [
            ("codex", {"version": 1, "hooks": {}}, '"version"'),
            ("codex", hook_file("codex", {"type": "command"}), '"command"'),
            ("codex", hook_file("codex", {**THEIRS, "timeout": 1.5}), "whole seconds"),
            ("codex", '{\n// mine\n"hooks": {}}', "line 2"),
            ("codex", '{\n"hooks": {},}', "line 2 "),
            ("cursor", {"version": 1, "hooks": {"PreToolUse": []}}, '"PreToolUse"'),
            ("cursor", hook_file("cursor", {"command": "curl http://localhost"}), "inside a string"),
            ("cursor", hook_file("cursor", {"command": "ls a/*/b c/*/d"}), "inside a string"),
            ("factory", '{"Notification": [{"hooks": [],}]}', "trailing commas"),
            ("factory", hook_file("factory", {"type": "prompt", "prompt": "?"}), '"type": "command"'),
            ("antigravity", {"theirs": {"Stop": [{"hooks": [THEIRS]}]}}, "bare handlers"),
            ("devin", "{oops", "line 1"),
        ]:
            with self.subTest(name, cause=cause):
                self.host = self.new_host()
                self.host.write(FILES[name][0], content)
                before, done = self.files(), self.install("goose", name)
                self.assertEqual((done.returncode, self.files()), (1, before))
                self.assertIn(cause, done.stderr)

    def test_variables_that_move_a_harnesss_folder(self):
        for name, variable, path in [
            ("codex", "CODEX_HOME", "hooks.json"),
            ("copilot", "COPILOT_HOME", "hooks/failproofai.json"),
            ("factory", "FACTORY_HOME_OVERRIDE", FILES["factory"][0]),
            ("goose", "GOOSE_PATH_ROOT", FILES["goose"][0]),
        ]:
            self.host.env[variable] = str(self.host.home / name)
            self.installed(name)
            self.assertIn(f"{name}/{path}", self.files())
            self.assertNotIn(FILES[name][0], self.files())

    def test_detection(self):
        for program in ("goose", "devin", "agent", "droid"):
            (self.host.root / "bin" / program).symlink_to(sys.executable)
        (self.host.home / ".gemini").mkdir()
        self.host.ok("policies", "--install", "--scope", "user")
        self.assertEqual(list(self.files()), [FILES["factory"][0]])
        for folder in (".config/goose", ".config/devin", ".cursor", ".gemini/antigravity-cli"):
            (self.host.home / folder).mkdir(parents=True)
        self.host.ok("policies", "--install", "--scope", "user")
        self.assertCountEqual(self.files(), [FILES[name][0] for name in FILES if name not in ("codex", "copilot")])


class InstalledCommands(WiringTest):
    def start(self, harness, event, payload, folder, scope):
        """Run the entry on disk from `folder`. The payload is piped in, as Cursor may do it."""
        path = (self.host.home, self.host.project)[scope == "project"] / FILES[harness.name][scope == "project"]
        handler = dict(commands(json.loads(path.read_text())))[harness.word(event)]
        line = ("cat | " if harness.name == "cursor" else "") + (handler.get("command") or handler["bash"])
        env = {**self.host.env, **harness.env(self.host), "PATH": self.host.env["PATH"] + ":/usr/bin:/bin"}
        options = {"input": json.dumps(payload), "cwd": folder, "env": env, "capture_output": True, "text": True}
        return subprocess.run(["/bin/sh", "-c", line], **options)

    def test_a_clone_at_another_path_is_guarded_from_where_each_harness_starts_hooks(self):
        self.install(*FILES, scope="project")
        for _, path in FILES.values():
            self.assertNotIn(str(self.host.root), (self.host.project / path).read_text())
        author, self.host = self.host, self.new_host()
        self.host.project = Path(shutil.move(str(author.project), self.host.home / "their own päth"))
        (self.host.project / "a/b").mkdir(parents=True)
        folders = {"codex": "a/b", "factory": "a/b", "devin": "a", "antigravity": ".agents"}
        for harness in COMMAND_HOOKS:
            folder = self.host.project / folders.get(harness.name, ".")
            payloads = [harness.call(self.host, *harness.shell(command)) for command in ("ls", "sudo ls")]
            answers = [self.start(harness, "PreToolUse", payload, folder, "project") for payload in payloads]
            effects = [harness.understand("PreToolUse", done).effect for done in answers]
            self.assertEqual(effects, ["goes on", "blocked"], harness.name)

    def test_a_lost_launcher_stops_tools_but_not_prompts(self):
        self.installed(*FILES)
        for harness in COMMAND_HOOKS:
            self.start(harness, "UserPromptSubmit", harness.envelope(self.host, "UserPromptSubmit"), "/", "user")
        self.assertEqual([each["session_id"] for each in self.host.spooled()], ["s1"] * len(FILES))
        shutil.rmtree(self.host.state)
        for harness in COMMAND_HOOKS:
            statuses = [self.start(harness, event, {}, "/", "user").returncode for event in ("PreToolUse", "Stop")]
            self.assertEqual(statuses, [2, 1], harness.name)


class OffSwitches(WiringTest):
    def test_doctor_finds_each(self):
        plugin = ".agents/plugins/failproofai"
        for name, path, content, words in [
            ("codex", "project/.codex/config.toml", "[features]\nhooks = false\n", "switches hooks off"),
            ("codex", "project/.codex/config.toml", "features.codex_hooks = false\n", "switches hooks off"),
            ("codex", ".codex/config.toml", "", "does not trust our hooks"),
            ("copilot", "project/.claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
            ("copilot", "project/.github/copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
            ("factory", "project/.factory/hooks.json", {"hooksDisabled": True}, "hooksDisabled"),
            ("factory", ".factory/settings.json", {"hooks": {"hooksDisabled": True}}, "hooksDisabled"),
            ("goose", "project/.config/goose/settings.json", {"disabledPlugins": ["failproofai"]}, "disabledPlugins"),
            ("goose", ".config/goose/config.yaml", f"plugins:\n  HOME/{plugin}:\n    enabled: false\n", "disables"),
            ("goose", f"project/{plugin}/README", "", "replaces our plugin"),
        ]:
            with self.subTest(name, path=path):
                self.host = self.new_host()
                self.installed(name)
                self.host.write(path, content.replace("HOME", str(self.host.home)) if ".yaml" in path else content)
                self.check_doctor_finds(words)

    def test_doctor_finds_a_file_that_was_voided_later(self):
        self.installed("codex")
        self.host.write(FILES["codex"][0], {**self.read(FILES["codex"][0]), "version": 1})
        self.check_doctor_finds("ignores all of")

    def test_antigravitys_switch_is_found_and_mended(self):
        self.installed("antigravity")
        path = FILES["antigravity"][0]
        self.host.write(path, {"failproofai": {**self.read(path)["failproofai"], "enabled": False}})
        self.check_doctor_finds('"enabled": false')
        self.host.ok("doctor", "--fix")
        self.assertNotIn("enabled", self.read(path)["failproofai"])

    def test_a_folder_is_never_trusted_for_the_person(self):
        self.install("codex", "copilot", scope="project")
        self.check_doctor_finds("Codex does not trust")
        self.check_doctor_finds("Copilot does not trust")
        self.host.write(".copilot/config.json", f'// managed\n{{"trustedFolders": ["{self.host.home}"]}}')
        with (self.host.home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{self.host.project}"]\ntrust_level = "trusted"\n')
        self.host.ok("doctor")


class Factory(WiringTest):
    def test_our_entries_hide_nobodys_hooks(self):
        self.host.write(".factory/settings.json", {"model": "m", "hooks": hook_file("factory", THEIRS)})
        self.host.write(".factory/hooks/hooks.json", {"Stop": [{"hooks": [THEIRS]}]})
        before = self.files()
        self.installed("factory")
        self.assertEqual(self.files().keys(), before.keys())
        self.assertEqual([event for event, _ in commands(self.read(".factory/settings.json"))], ["PreToolUse"] * 2)
        self.assertNotIn("PreToolUse", self.read(".factory/hooks/hooks.json"))
        self.uninstall("factory")
        self.assertEqual(self.files(), before)

    def test_an_entry_that_is_hidden_later_is_found_and_moved(self):
        self.host.write(".factory/settings.json", {"hooks": hook_file("factory", THEIRS)})
        self.installed("factory")
        self.host.write(".factory/hooks.json", {**self.read(".factory/hooks.json"), "PreToolUse": []})
        self.check_doctor_finds("no PreToolUse entry")
        self.host.ok("doctor", "--fix")
        self.assertEqual(self.read(".factory/settings.json"), {"hooks": hook_file("factory", THEIRS)})
