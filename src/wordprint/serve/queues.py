"""Where requests wait: for a thread, for a batch, and within a bound."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from wordprint.serve.questions import ToPredict

Result = TypeVar("Result")

_BATCH_TEXTS = 64  # Waiting requests are answered together, up to about this many texts.


class Room:
    """A bound on what is held at once. Only the event loop touches it."""

    def __init__(self, size: int) -> None:
        self._free = size

    def take(self, amount: int, until: ExitStack) -> None:
        if amount > self._free:
            raise HTTPException(503, "The server has too much work waiting. Try again.", {"Retry-After": "1"})
        self._free -= amount
        until.callback(self._give_back, amount)

    def _give_back(self, amount: int) -> None:
        self._free += amount


class Lane:
    """One thread, which takes its jobs in order."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, f"wordprint-{name}")

    async def run(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, *arguments)


class Batcher:
    """Answers together the questions that arrived while the last batch ran. A lone question waits for no other.

    A pass through the model costs about the same for one short text as for thirty, and a text's score does not depend
    on its batch.
    """

    def __init__(self, answer: Callable[[list[ToPredict]], list[bytes]]) -> None:
        self._answer, self._lane = answer, Lane("batches")
        self._waiting: deque[tuple[ToPredict, asyncio.Future[bytes]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def ask(self, question: ToPredict) -> bytes:
        answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        while self._waiting:
            batch, texts = [], 0
            while self._waiting and texts < _BATCH_TEXTS:
                batch.append(self._waiting.popleft())
                texts += len(batch[-1][0].texts)
            results = await self._lane.run(self._outcomes, [question for question, _ in batch])
            for (_, answer), result in zip(batch, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)

    def _outcomes(self, questions: list[ToPredict]) -> list[bytes | Exception]:
        try:
            return list(self._answer(questions))
        except Exception as error:
            # One client's text must not fail the others.
            return [error] if len(questions) == 1 else [self._outcomes([each])[0] for each in questions]
