"""Managed policies: pulled, verified, activated in one step and acknowledged."""

import json
import os
import shutil
import unittest

from tests.delivery.sink import LOGIN_PAGE, answer
from tests.delivery.support import DeliveryTest, add_sdk_events

NODE = shutil.which("node")
JAVASCRIPT = """import { customPolicies, allow, deny } from "failproofai";
customPolicies.add({ name: "no-js", match: { events: ["PreToolUse"] },
  fn: async (ctx) => (ctx.toolInput?.command?.includes("by-js") ? deny("JavaScript says no") : allow()) });
"""
PYTHON = """from failproofai import deny, policy

@policy("no-python", tools=["Bash"])
def check(call):
    if "by-python" in call.input["command"]:
        return deny("Python says no")
"""
RULES = json.dumps({"rules": [{"name": "no-rule", "command": "by-rule", "reason": "The rule says no"}]})


class Managed(DeliveryTest):
    def setUp(self):
        super().setUp()
        self.folder = self.host.state / "policies/cloud-policies"
        self.host.env["PATH"] = str(self.host.root / "no-programs")

    def active(self):
        return json.loads((self.folder / "active.json").read_text())

    def test_a_deployment_is_enforced_acknowledged_and_outlasts_a_pause_and_an_outage(self):
        self.connect()
        self.assertNotIn("appliedDeployment", self.sink.polls()[-1])
        self.sink.deploy(7, python=PYTHON, rules=RULES)
        self.assertIn("deployment 7 is now active, with 2 managed policies", self.host.ok("flush"))
        self.assertEqual([self.sink.polls()[-1][key] for key in ("appliedDeployment", "policyErrors")], ["7", "[]"])
        self.sink.close()
        self.assertIn("last good set stays", self.fails("flush"))
        self.host.ok("config", "--pause", "--session", "s1")
        self.assertIn("Python says no", self.host.denial("by-python"))
        self.assertIn("The rule says no", self.host.denial("by-rule"))
        self.assertEqual(self.host.denial("ls"), "")
        self.host.ok("config", "--disconnect")
        self.assertEqual(self.host.denial("by-rule"), "")

    @unittest.skipUnless(NODE, "needs node")
    def test_javascript_as_cloud_sends_it(self):
        self.host.env["PATH"] = os.path.dirname(os.path.realpath(NODE))
        self.sink.deploy(1, script=JAVASCRIPT)
        self.connect()
        self.assertIn("JavaScript says no", self.host.denial("echo by-js"))

    def test_one_that_cannot_run_is_reported_until_it_is_gone(self):
        self.sink.deploy(1, script=JAVASCRIPT, rules=RULES)
        self.connect()
        (error,) = json.loads(self.sink.polls()[-1]["policyErrors"])
        self.assertEqual((error["id"], error["version"]), ("script", 1))
        self.assertIn("node", error["message"])
        self.assertIn("script cannot run", self.host.run("flush").stderr)
        self.assertRegex(self.fails("doctor"), "cloud/script.*node")
        self.assertTrue(self.host.denial("by-rule"))
        self.sink.deploy(2, rules=RULES)
        self.host.ok("flush")
        self.assertEqual(self.sink.polls()[-1]["policyErrors"], "[]")

    def test_a_long_report_is_cut_to_the_protocols_limit(self):
        self.sink.deploy(1, **{f"script-{number}": f"{JAVASCRIPT}// {number}" for number in range(40)})
        self.connect()
        report = self.sink.polls()[-1]["policyErrors"]
        self.assertLess(len(report), 4096)
        self.assertGreater(len(json.loads(report)), 10)

    def test_observe_records_and_allows(self):
        self.sink.deploy(3, "observe", rules=RULES)
        self.connect()
        self.assertEqual(self.host.denial("by-rule"), "")
        self.host.ok("flush")
        completed = self.sink.events()[-1]
        self.assertEqual((completed["cloud_deployment"], completed["failproofai_observed"][0]["decision"]), (3, "deny"))

    def test_any_fault_keeps_the_last_good_set_and_events_still_go(self):
        self.sink.deploy(5, rules=RULES)
        self.connect()
        before, elsewhere = self.active(), self.new_sink()
        faults = {
            "does not match its SHA-256": lambda state, policy: self.sink.artifacts.update({policy["sha256"]: b"#"}),
            "HTTP 404": lambda state, policy: self.sink.artifacts.pop(policy["sha256"]),
            "another address": lambda state, policy: policy.update(artifactUrl=elsewhere.url + policy["artifactUrl"]),
            "effect": lambda state, policy: policy.update(effect="audit"),
            "sha256": lambda state, policy: policy.update(sha256="../../config"),
            "no valid id": lambda state, policy: policy.update(id="a/b"),
            "repeated id": lambda state, policy: state["policies"].append(policy),
            "schema version": lambda state, policy: state.update(schemaVersion=3),
            "list of policies": lambda state, policy: state.pop("policies"),
            "older than the active 5": lambda state, policy: state.update(deployment=4),
            "login page": lambda state, policy: self.sink.routes.update(
                {"/enforcement/v1/desired-state": answer(200, LOGIN_PAGE)}
            ),
        }
        ids = add_sdk_events(self.host, 1)
        for cause, spoil in faults.items():
            with self.subTest(cause):
                self.sink.deploy(6, first='{"rules": []}', second=PYTHON)
                spoil(self.sink.desired, self.sink.desired["policies"][1])
                self.assertIn(cause, self.fails("flush"))
                self.assertEqual(self.active(), before)
                self.assertEqual(self.sink.polls()[-1]["appliedDeployment"], "5")
        self.assertIn("login page", self.status()["managed_policies"]["last_error"])
        self.assertEqual(elsewhere.requests, [])
        self.assert_received(ids)

    def test_connecting_again_accepts_a_restored_server(self):
        self.sink.deploy(9, rules=RULES)
        self.connect()
        self.sink.deploy(2, python=PYTHON)
        self.connect()
        self.assertEqual(self.active()["deployment"], 2)

    def test_damaged_files_are_fetched_again_and_old_ones_are_swept(self):
        self.sink.deploy(1, rules=RULES)
        self.connect()
        for path in (self.folder / self.active()["policies"][0]["path"], self.folder / "active.json"):
            path.write_text("{")
            self.host.ok("flush")
            self.assertIn("The rule says no", self.host.denial("by-rule"))
        for number in (2, 3):
            self.sink.deploy(number, python=f"{PYTHON}# {number}\n")
            self.host.ok("flush")
        self.assertEqual([path.suffix for path in (self.folder / "artifacts").iterdir()], [".py", ".py"])
