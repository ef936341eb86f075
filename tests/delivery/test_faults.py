"""Whatever goes wrong on the way, every event arrives, and a resend is the same to the byte."""

import subprocess
import time

from tests.delivery import sink
from tests.delivery.sink import KEY, after_storing, answer, certificates
from tests.delivery.support import DeliveryTest, add_sdk_events, wait_until

# One flush gets past these.
BRIEF = {
    "408": answer(408),
    "429": answer(429),
    "500": answer(500),
    "503 with a page": answer(503, sink.LOGIN_PAGE),
    "reset": sink.reset,
    "reset after storing": after_storing(sink.reset),
    "reply cut short": answer(200, b'{"accepted":5}', Content_Length=99),
    "400": answer(400),
    "413": answer(413),
    "some skipped": sink.skip_some,
    "all skipped": sink.skip_all,
}
# These end a flush, with this cause.
LASTING = {
    "login page": (answer(200, sink.LOGIN_PAGE), "login page"),
    "no count": (answer(200, {"ok": True}), "not the reply of a collector"),
    "count that is no number": (answer(200, {"accepted": True}), "not the reply of a collector"),
    "no content": (answer(204), "not the reply of a collector"),
    "count with an error": (answer(404, {"accepted": 5}), "HTTP 404"),
    "not HTTP": (lambda handler: handler.wfile.write(b"SSH-2.0\r\n"), "no usable answer"),
    "403": (answer(403), "lacks the permission"),
}


class Faults(DeliveryTest):
    def setUp(self):
        super().setUp()
        self.connect()

    def test_a_brief_fault_is_retried_within_one_flush(self):
        ids = []
        for name, fault in BRIEF.items():
            with self.subTest(name):
                ids += add_sdk_events(self.host, 5)
                self.sink.faults = [fault]
                self.assertIn("5 delivered", self.host.ok("flush"))
                self.assertEqual(self.sink.faults, [])
                self.assert_received(ids)

    def test_no_other_reply_counts_as_an_acknowledgement(self):
        ids = add_sdk_events(self.host, 5)
        for name, (fault, cause) in LASTING.items():
            with self.subTest(name):
                self.sink.faults = [fault]
                said = self.fails("flush")
                self.assertIn(cause, said)
                self.assertIn("5 still queued", said)
        self.host.ok("flush")
        self.assert_received(ids)
        self.assertEqual(len({upload.body for upload in self.sink.uploads()}), 1)
        self.assertEqual(len({upload.headers["X-Failproofai-Batch-Id"] for upload in self.sink.uploads()}), 1)
        self.assertEqual(len({upload.headers["X-Request-Id"] for upload in self.sink.uploads()}), len(LASTING) + 1)

    def test_a_server_that_hangs_or_trickles_is_left_at_the_timeout(self):
        ids = add_sdk_events(self.host, 5)
        for fault in (sink.hang, sink.trickle):
            self.sink.faults = [fault]
            self.assertIn("no answer in the time allowed", self.fails("flush", "--timeout", 1, timeout=25))
        self.sink.faults = []
        self.host.ok("flush")
        self.assert_received(ids)

    def test_a_kill_in_mid_send_repeats_the_same_body_despite_new_events_and_a_rename(self):
        ids = add_sdk_events(self.host, 5)
        self.sink.faults = [after_storing(sink.hang)]
        with subprocess.Popen(self.host.argv("flush"), env=self.host.env, cwd=self.host.project) as flush:
            wait_until(lambda: self.sink.stored)
            flush.kill()
        ids += add_sdk_events(self.host, 2)
        self.host.ok("config", "--machine-id", "renamed")
        self.host.ok("flush")
        first, again, later = self.sink.uploads()
        self.assertEqual(first.body, again.body)
        self.assertEqual(later.body.count(b'"machine_id":"renamed"'), 2)
        self.assert_received(ids)

    def test_a_revoked_key_keeps_the_queue_for_the_next_key(self):
        delivered = add_sdk_events(self.host, 3)
        self.host.ok("flush")
        ids = add_sdk_events(self.host, 4)
        self.sink.key = "the-next-key"
        self.assertIn("revoked", self.fails("flush", "--wait", "--timeout", 600))
        self.assertIn("4 stored events will be sent", self.connect("--machine-id", "new-name"))
        self.host.ok("flush")
        self.assert_received(delivered + ids)
        self.assertEqual({event["machine_id"] for event in self.sink.events()[3:]}, {"new-name"})

    def test_a_proxy_with_a_small_body_limit_gets_smaller_bodies(self):
        ids = add_sdk_events(self.host, 60, output="x " * 50_000)
        self.sink.body_limit = 1 << 20
        self.host.ok("flush")
        self.assert_received(ids)


class FaultsOverTls(Faults):
    tls = True

    def test_an_early_refusal_is_read_wherever_it_cuts_the_upload(self):
        from failproofai.delivery.client import Client
        from failproofai.delivery.destinations import Endpoint

        self.sink.body_limit = 1000
        client = Client(Endpoint("collector", f"{self.sink.url}/v1/events", {}, str(certificates() / "ca.pem")))
        self.assertEqual({client.post(bytes(size << 16), {}).status for size in range(5, 65)}, {413})


class Patience(DeliveryTest):
    def setUp(self):
        super().setUp()
        self.connect()
        self.ids = add_sdk_events(self.host, 5)

    def test_a_short_retry_after_is_waited_out(self):
        self.sink.faults = [answer(429, Retry_After=1)]
        self.host.ok("flush")
        refused, taken = self.sink.uploads()
        self.assertGreaterEqual(taken.at - refused.at, 1)

    def test_a_long_retry_after_binds_the_next_flush_too(self):
        date = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 200))
        self.sink.faults = [answer(503, Retry_After=date)]
        for _ in range(2):
            self.assertIn("asks for a pause", self.fails("flush"))
        self.assertEqual(len(self.sink.uploads()), 1)

    def test_wait_outlasts_an_outage(self):
        self.sink.faults = [answer(200, sink.LOGIN_PAGE), answer(502)]
        self.host.ok("flush", "--wait")
        self.assert_received(self.ids)

    def test_offline_the_status_shows_depth_age_and_cause(self):
        self.host.ok("flush")
        add_sdk_events(self.host, 2, timestamp="2026-12-01T00:00:00.000000Z")
        self.sink.close()
        self.assertIn("2 still queued", self.fails("backfill"))
        queue = self.queue()
        self.assertEqual((queue["queued"], queue["oldest"]), (2, "2026-12-01T00:00:00.000000Z"))
        self.assertIn("refused", queue["last_error"])
        self.assertLess(queue["last_success"], queue["last_error_at"])
        shown = self.host.ok("config", "--status")
        self.assertIn("2 events queued, the oldest from 2026-12-01", shown)
        self.assertNotIn(KEY[-4:] + " ", shown)

    def test_a_redirect_is_not_followed(self):
        elsewhere = self.new_sink()
        self.sink.faults = [answer(status, Location=f"{elsewhere.url}/v1/events") for status in (302, 307)]
        for _ in range(2):
            self.assertIn("redirects are never followed", self.fails("flush"))
        self.assertEqual(elsewhere.requests, [])

    def test_flushes_at_once_send_each_event_once(self):
        argv = self.host.argv("flush")
        flushes = [subprocess.Popen(argv, env=self.host.env, stdout=subprocess.DEVNULL) for _ in range(3)]
        self.assertEqual([flush.wait() for flush in flushes], [0, 0, 0])
        self.assertEqual(len(self.sink.uploads()), 1)

    def test_a_drain_stops_when_the_machine_is_disconnected(self):
        add_sdk_events(self.host, 50, output="x " * 50_000)

        def disconnect_then_take(handler):
            self.host.ok("config", "--disconnect")
            handler.upload(handler.lines)

        self.sink.faults = [disconnect_then_take]
        self.assertIn("settings changed", self.fails("flush", "--wait"))
        self.assertEqual(len(self.sink.uploads()), 1)


class EventsThatAreNeverTaken(DeliveryTest):
    def setUp(self):
        super().setUp()
        self.connect()
        self.good = add_sdk_events(self.host, 9)
        self.bad = add_sdk_events(self.host, 2, output="poison")
        self.good += add_sdk_events(self.host, 9)

    def meet(self, fault):
        self.sink.fault_for = lambda lines: fault if any(b"poison" in line for line in lines) else None

    def assert_set_aside_then_delivered(self, reason):
        self.assertIn("2 refused and set aside", self.fails("flush"))
        self.assert_received(self.good)
        queue = self.queue()
        self.assertEqual((queue["queued"], queue["set_aside"]), (0, 2))
        self.assertIn(reason, queue["set_aside_events"][0]["reason"])
        later = add_sdk_events(self.host, 1)
        self.fails("flush")
        self.assert_received(self.good + later)
        self.host.ok("prune", "--before", "0s")
        self.sink.skips = self.sink.fault_for = lambda lines: None
        self.host.ok("flush")
        self.assert_received(self.good + later + self.bad)

    def test_skipped(self):
        self.sink.skips = lambda line: b"poison" in line
        self.assert_set_aside_then_delivered("skipped")

    def test_too_large(self):
        self.meet(answer(413))
        self.assert_set_aside_then_delivered("413")

    def test_one_that_crashes_the_server_is_found_on_the_second_round(self):
        self.meet(answer(500))
        self.assertIn("20 still queued", self.fails("flush"))
        self.assert_set_aside_then_delivered("500")

    def test_a_server_that_refuses_everything_has_nothing_set_aside(self):
        self.sink.routes["/v1/events"] = answer(400)
        self.assertIn("flush: 20 still queued. See", self.fails("flush"))
        self.assertEqual(len(self.sink.uploads()), 1)

    def test_many_hopeless_events_do_not_starve_one_that_became_acceptable(self):
        add_sdk_events(self.host, 100, output="poison")
        late = add_sdk_events(self.host, 1, output="poison for now")
        self.meet(answer(422))
        self.fails("flush")
        self.sink.fault_for = lambda lines: any(b'poison"' in line for line in lines) and answer(422)
        self.fails("flush", "--wait")
        self.assert_received(self.good + late)
