"""The app object, with no socket: access rules, lanes and bounds."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from wordprint import Model
from wordprint.errors import SettingError
from wordprint.serve import Limits, create_app

from .clients import TOKEN, call

SHORT, LONG = {"texts": ["refund"]}, {"texts": ["wait", "a long text " * 5000]}
ELSEWHERE = "192.0.2.1"  # Reserved for documentation. Nothing here listens on it or connects to it.


def run(coroutine):
    """On a thread of its own, since a browser test may have left a loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


class Gated:
    """The real model, which stops at the text "wait" until the gate opens, and fails at the text "fail"."""

    def __init__(self, model: Model):
        self.model, self.batches, self.reached, self.gate = model, [], threading.Event(), threading.Event()

    def __getattr__(self, name):
        return getattr(self.model, name)

    def answer(self, ids, texts):
        self.batches.append(strings := texts.to_pylist())
        if "wait" in strings:
            self.reached.set()
            assert self.gate.wait(60)
        if "fail" in strings:
            raise RuntimeError(strings)
        return self.model.answer(ids, texts)

    async def stopped_at(self, app, fields):
        request = asyncio.create_task(call(app, "/predict", fields))
        await asyncio.to_thread(self.reached.wait, 60)
        return request


async def queued(app, *questions):
    requests = [asyncio.create_task(call(app, "/predict", fields)) for fields in questions]
    for _ in range(20):  # Turns of the loop, in which each gets as far as its queue.
        await asyncio.sleep(0)
    return requests


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ELSEWHERE, "", "localhost.foreign.test"])
def test_off_loopback_there_is_no_app_without_a_token(ticket_model, host):
    with pytest.raises(SettingError, match="WORDPRINT_TOKEN"):
        create_app(ticket_model, host=host)


@pytest.mark.parametrize("token", ["", "secret", "long enough but with spaces", "é" * 20])
def test_a_weak_or_unsendable_token_is_refused(ticket_model, token):
    with pytest.raises(SettingError, match="16 or more"):
        create_app(ticket_model, token=token)


def test_off_loopback_the_token_decides_and_not_the_host(ticket_model):
    app = create_app(ticket_model, host="0.0.0.0", token=TOKEN)

    def status(path, fields=None, **headers):
        return run(call(app, path, fields, {"Host": "models.test"} | headers, ELSEWHERE)).status

    for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN, "Bearer é"):
        assert status("/predict", SHORT, Authorization=wrong) == 401
    assert status("/predict", SHORT, Host="localhost") == status("/explain", {"text": ""}) == 401
    assert status("/openapi.json") == 401
    assert status("/predict", SHORT, Authorization=f"bearer {TOKEN}") == status("/health") == status("/") == 200


def test_an_app_made_for_loopback_refuses_when_it_is_served_more_widely(ticket_model):
    assert run(call(create_app(ticket_model), "/predict", SHORT, listening=ELSEWHERE)).status == 403


def test_a_long_request_holds_up_nothing_short(ticket_model):
    app = create_app(model := Gated(ticket_model))

    async def story():
        long = await model.stopped_at(app, LONG)
        others = [call(app, "/health"), call(app, "/predict", SHORT), call(app, "/explain", {"text": "refund"})]
        assert [reply.status for reply in await asyncio.gather(*others)] == [200] * 3
        model.gate.set()
        assert len((await long).json["predictions"]) == 2

    run(story())


def test_long_requests_take_turns(ticket_model):
    app = create_app(model := Gated(ticket_model))

    async def story():
        first = await model.stopped_at(app, {"texts": ["wait"] * 1000})
        second = await queued(app, {"texts": ["refund"] * 40})
        model.gate.set()
        await asyncio.gather(first, *second)

    run(story())
    assert [batch[0] for batch in model.batches] == ["wait", "refund", "wait", "wait", "wait"]


def test_waiting_requests_share_a_pass_and_a_failure_stays_with_its_own(ticket_model, caplog):
    app = create_app(model := Gated(ticket_model))

    async def story():
        first = await model.stopped_at(app, {"texts": ["wait"]})
        rest = await queued(app, SHORT, {"texts": ["fail", "private" + " words"]}, SHORT)
        model.gate.set()
        return [reply.status for reply in await asyncio.gather(first, *rest)]

    assert run(story()) == [200, 200, 500, 200]
    assert len(model.batches[1]) == 4
    assert "RuntimeError" in caplog.text and "private words" not in caplog.text


@pytest.mark.parametrize(
    ("held", "other"), [({"texts": ["wait"]}, {"texts": ["a"] * 40}), (LONG, SHORT)], ids=["short", "long"]
)
def test_a_full_queue_refuses_and_then_recovers(ticket_model, held, other):
    app = create_app(model := Gated(ticket_model), limits=Limits(short_requests=1, held_bytes=100_000))

    async def story():
        first = await model.stopped_at(app, held)
        refused = await call(app, "/predict", held)
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        assert (await call(app, "/predict", other)).status == 200
        model.gate.set()
        assert (await first).status == (await call(app, "/predict", held)).status == 200

    run(story())


def test_the_size_of_an_answer_has_a_limit(ticket_model):
    app = create_app(ticket_model, limits=Limits(labels=5))
    assert run(call(app, "/predict", {"texts": ["a", "b"], "top": 3})).status == 413
