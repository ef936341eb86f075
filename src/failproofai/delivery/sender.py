"""Sends one destination its queue. The position moves only on an acknowledgement.

A server does not say which event of a batch it refused, so a refused batch is halved until the
event stands alone. That one is set aside, and offered again on every later round.
"""

from __future__ import annotations

import os
import time
from bisect import bisect_right
from collections import deque

from failproofai.delivery import destinations, outgoing
from failproofai.delivery.client import Client, NoAnswer
from failproofai.delivery.protocols import PROTOCOLS
from failproofai.delivery.queue import Queue
from failproofai.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from failproofai.store.database import Store

PAUSES = (0.25, 0.5, 1.0)  # between the attempts of one round; cron or `--wait` brings the next round
LONGEST_PAUSE = 10.0  # a longer Retry-After ends the round, and is kept for the next
REFUSALS_IN_A_ROW = 256
SMALLEST_LIMIT = 64 << 10
BAD_CONTENT = (400, 413, 422)


class Failure(Refusal):
    """A request that was not acknowledged. `status` is 0 if there was no reply."""

    def __init__(self, cause: str, status: int = 0, skipped: int = 0, problem: NoAnswer | None = None) -> None:
        super().__init__(cause)
        self.status = status
        self.skipped = skipped
        self.is_brief = problem.is_brief if problem else status in (408, 429) or status >= 500
        self.stored_nothing = not problem.was_sent if problem else 300 <= status < 500
        # A bug in a server can make one event crash it every time.
        self.is_crash = problem.was_sent and problem.is_brief if problem else status == 500


class Sender:
    def __init__(self, store: Store, endpoint: destinations.Endpoint, deadline: float) -> None:
        self.store = store
        self.queue = Queue(store, endpoint.name)
        self.client = Client(endpoint, deadline)
        self.protocol = PROTOCOLS[endpoint.kind]
        self.sharing = outgoing.Sharing()
        self.stamps = outgoing.stamps(store)
        self.body_limit = destinations.BODY_LIMIT
        self.blames_crashes = False  # whether the server has shown that it crashes on some events only
        self.maybe_stored = False  # whether it may hold any of the present batch
        self.read_ahead: dict[int, tuple[list[int], list[bytes]]] = {}
        self.refusals = 0
        self.delivered = 0

    def run(self) -> None:
        """Raises Failure if the round ends early."""
        self.queue.open()
        # By this mark a collector on this same store knows that it has the events, though they left restamped.
        mark = self.client.endpoint.headers["X-Failproofai-Upload-Mark"] = os.urandom(16).hex()
        self.store.set_note("upload_mark", mark)
        # Once it has freed so large a block, glibc keeps each batch's memory for the next: a fifth of a drain's time.
        bytes(24 << 20)
        # A position that is lost to a power cut costs only a resend, which is not worth a disk flush for each batch.
        self.store.db.execute("PRAGMA synchronous = NORMAL")
        try:
            while self._send_next_batch():
                pass
            self._offer_refused()
        finally:
            self.store.db.execute("PRAGMA synchronous = FULL")

    def _send_next_batch(self) -> bool:
        """A batch's end and stamps are noted first, so that even after a kill or a rename a resend is the same."""
        position = self.store.position(self.queue.name)
        ids, lines = self.read_ahead.get(position) or self.store.read_after(position, self.protocol.batch_bytes)
        if not ids:
            return False
        noted = self.queue.notes().get("batch") or {}
        is_resend = noted.get("through", 0) >= ids[0]
        end = bisect_right(ids, noted["through"]) if is_resend else len(ids)
        through = ids[end - 1]
        self.maybe_stored = is_resend and noted["stamps"] is not None
        self.stamps = noted["stamps"] if self.maybe_stored else outgoing.stamps(self.store)
        batch = self.sharing.select(ids[:end], lines[:end])
        if batch[0]:
            self.queue.note(batch={"through": through, "stamps": self.stamps})
            self.client.meanwhile = lambda: self._read_next(through)
            try:
                self._send_batch(*batch, is_resend)
            except Failure:
                if not self.maybe_stored:
                    self.queue.note(batch={"through": through, "stamps": None})
                raise
        self.store.advance(self.queue.name, through)
        return True

    def _read_next(self, position: int) -> None:
        batch = self.store.read_after(position, self.protocol.batch_bytes)
        self.read_ahead = {position: batch} if batch[0] else {}

    def _send_batch(self, ids: list[int], lines: list[bytes], is_resend: bool) -> None:
        try:
            self._settle(ids, lines)
        except Failure as failure:
            if not (failure.is_crash and is_resend and self._takes_another(ids[-1], lines)):
                raise
            self.blames_crashes = True
            done = bisect_right(ids, self.store.position(self.queue.name))
            self._settle(ids[done:], lines[done:])
        finally:
            self.blames_crashes = False

    def _takes_another(self, last_id: int, lines: list[bytes]) -> bool:
        """Whether the server takes some other event: if so, it is the batch that is at fault."""
        later = self.sharing.select(*self.store.read_after(last_id, self.protocol.batch_bytes))[1]
        if later:
            return self._attempt(outgoing.ndjson(later[-1:], outgoing.stamps(self.store))) is None
        ends = (lines[-1], lines[0]) if len(lines) > 1 else ()
        return any(self._attempt(outgoing.ndjson([line], self.stamps)) is None for line in ends)

    def _offer_refused(self) -> None:
        """Each round starts where the last one stopped, so that hopeless events cannot keep others waiting."""
        refused = [event_id for event_id, _ in self.store.rejections(self.queue.name)]
        start = bisect_right(refused, self.queue.notes().get("offered", 0))
        self.stamps, self.blames_crashes, self.refusals = outgoing.stamps(self.store), True, 0
        waiting = deque(refused[start:] + refused[:start])
        while waiting and self.refusals < REFUSALS_IN_A_ROW // 2:
            group: dict[int, bytes] = {}
            while waiting and len(group) < 64 and sum(map(len, group.values())) < self.protocol.batch_bytes:
                event_id = waiting.popleft()
                line = self.queue.line(event_id)
                if line and (shared := self.sharing.select([event_id], [line])[1]):
                    group[event_id] = shared[0]
                else:
                    self.store.unreject(self.queue.name, event_id)
            self._settle(list(group), list(group.values()), were_refused=True)
            self.queue.note(offered=event_id)

    def _settle(self, ids: list[int], lines: list[bytes], were_refused: bool = False) -> None:
        """Leave each of these events either acknowledged or set aside."""
        if not ids:
            return
        body = outgoing.ndjson(lines, self.stamps)
        if len(body) <= self.body_limit or len(ids) == 1:
            failure = self._send(body)
            if failure is None or len(ids) == 1 or failure.skipped >= len(ids):
                self._record(ids, failure, were_refused)
                return
            if failure.status == 413:
                self.body_limit = max(len(body) // 2, SMALLEST_LIMIT)
        del body
        half = len(ids) // 2
        self._settle(ids[:half], lines[:half], were_refused)
        self._settle(ids[half:], lines[half:], were_refused)

    def _record(self, ids: list[int], failure: Failure | None, were_refused: bool) -> None:
        with self.store.transaction():
            if failure:
                for event_id in ids:
                    self.store.reject(self.queue.name, event_id, str(failure))
                self.queue.failed(str(failure))
            else:
                for event_id in ids if were_refused else ():
                    self.store.unreject(self.queue.name, event_id)
                self.queue.succeeded()
                self.delivered += len(ids)
            self.store.advance(self.queue.name, ids[-1])

    def _send(self, body: bytes) -> Failure | None:
        """Returns a failure that the events are to blame for, and raises any other."""
        self._pause(0)
        pauses = list(PAUSES)
        while failure := self._attempt(body):
            if failure.skipped or failure.status in BAD_CONTENT or (failure.is_crash and self.blames_crashes):
                self.refusals += 1
                # A server that refuses even an empty body has a fault of its own.
                is_general = self.refusals == 1 and failure.status in (400, 422) and self._attempt(b"")
                if is_general or self.refusals > REFUSALS_IN_A_ROW:
                    raise failure
                return failure
            if not (failure.is_brief and pauses):
                raise failure
            self._pause(pauses.pop(0) * (1 + os.urandom(1)[0] / 512), failure)  # a fleet must not retry in step
        self.refusals = 0
        return None

    def _pause(self, seconds: float, failure: Failure | None = None) -> None:
        asked = self.queue.seconds_to_hold()
        seconds = max(seconds, asked)
        if not seconds:
            return
        if seconds > min(LONGEST_PAUSE, self.client.deadline - time.monotonic()):
            if failure and not asked:
                raise failure
            cause = failure or self.queue.notes().get("last_error", "busy")
            raise Failure(f"{str(cause).partition(';')[0]}; the server asks for a pause of {asked:.0f} s more")
        time.sleep(seconds)

    def _attempt(self, body: bytes) -> Failure | None:
        self._check_consent()
        try:
            reply = self.protocol.post(self.client, body)
        except NoAnswer as problem:
            failure: Failure | None = Failure(str(problem), problem=problem)
        else:
            skipped = self.protocol.skipped(reply)
            if skipped is None:
                failure = Failure(reply.trouble(), reply.status)
                self.queue.hold(reply.retry_after())
            else:
                failure = Failure("skipped by the server", reply.status, skipped) if skipped else None
        self.maybe_stored |= bool(body) and not (failure and failure.stored_nothing)
        return failure

    def _check_consent(self) -> None:
        """A long drain must stop as soon as a person disconnects, or turns transcripts off."""
        names = [endpoint.name for endpoint in destinations.configured()]
        if self.queue.name not in names or vars(outgoing.Sharing()) != vars(self.sharing):
            raise Refusal("the connection's settings changed while events were being sent")
