"""The same queue as OTLP logs. tests/live/live_otlp.py checks them with a real collector."""

import json

from tests.delivery.sink import KEY, LOGIN_PAGE, answer, reset
from tests.delivery.support import DeliveryTest, add_sdk_events, call_ids


def flat(attributes):
    return {each["key"]: each["value"]["stringValue"] for each in attributes}


class Otlp(DeliveryTest):
    def test_a_record_carries_the_event_its_machine_and_the_headers(self):
        ids = add_sdk_events(self.host, 1, timestamp="2027-01-02T10:00:00.000007Z", error="failed")
        headers = "--header", f"Authorization: Basic {KEY}==", "--header", "X-Team=a:b"
        env = {"FAILPROOFAI_CLOUD_TOKEN": "for-the-collector"}
        said = self.host.ok("config", "--otlp", self.sink.url, *headers, "--machine-id", "m-1", env=env)
        self.assertNotIn(KEY, said + self.host.ok("flush") + json.dumps(self.status()))
        request = self.sink.requests[-1]
        self.assertEqual(request.path, "/v1/logs")
        self.assertEqual((request.headers["Authorization"], request.headers["X-Team"]), (f"Basic {KEY}==", "a:b"))
        (logs,) = json.loads(request.body)["resourceLogs"]
        self.assertEqual(
            flat(logs["resource"]["attributes"]),
            {"service.name": "failproofai", "host.id": "m-1", "deployment.environment.name": "dev"},
        )
        (record,) = logs["scopeLogs"][0]["logRecords"]
        self.assertEqual((record["timeUnixNano"], record["severityText"]), ("1798884000000007000", "WARN"))
        self.assertEqual(flat(record["attributes"])["event.name"], "tool_result")
        self.assert_received(ids)

    def test_only_an_otlp_reply_is_an_acknowledgement(self):
        self.host.ok("config", "--otlp", f"{self.sink.url}/v1/logs")
        ids = add_sdk_events(self.host, 3)
        for fault in (answer(200, LOGIN_PAGE), answer(200, {"login": "/sso"}), answer(200, Content_Type="text/html")):
            self.sink.faults = [fault]
            self.assertIn("3 still queued", self.fails("flush"))
        self.sink.faults = [answer(503), reset]
        self.host.ok("flush")
        self.assert_received(ids)
        self.assertEqual(len({request.body for request in self.sink.requests[1:]}), 1)

    def test_a_rejected_record_is_set_aside(self):
        self.host.ok("config", "--otlp", self.sink.url)
        ids = add_sdk_events(self.host, 3)
        add_sdk_events(self.host, 1, output="poison")
        self.sink.skips = lambda line: b"poison" in line
        self.assertIn("1 refused and set aside", self.fails("flush"))
        self.assert_received(ids)

    def test_a_wrong_address_is_refused_but_an_outage_is_not(self):
        self.sink.routes["/v1/logs"] = answer(404)
        self.assertIn("nothing was saved", self.fails("config", "--otlp", self.sink.url))
        self.sink.routes["/v1/logs"] = answer(503)
        self.host.ok("config", "--otlp", self.sink.url)

    def test_one_destination_does_not_hold_up_the_other(self):
        otlp = self.new_sink()
        self.connect()
        self.host.ok("config", "--otlp", otlp.url)
        ids = add_sdk_events(self.host, 3)
        self.sink.faults = [answer(404)]
        self.fails("flush")
        self.assertEqual(call_ids(otlp.events()), sorted(ids))
        self.host.ok("config", "--otlp", "off")
        later = add_sdk_events(self.host, 1)
        self.host.ok("flush")
        self.assert_received(ids + later)
        self.assertEqual(len(otlp.stored), 3)
