"""Learning from the answers on a thread of its own."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import copy_context

from wordprint.analysis.labelling.session import Answer, Session
from wordprint.errors import WordprintError
from wordprint.labelling.review import Review
from wordprint.runtime import progress

# The model learns again after this many answers, or after a pause of this many seconds. One answer changes little, and
# learning after each would keep a laptop's fan running.
_ANSWERS_AT_ONCE, _PAUSE = 10, 15.0
_SECONDS_TO_STOP = 20.0


class BackgroundLearner:
    """`snapshot` is always the latest result. If learning fails, `fault` says why, and labelling goes on without it."""

    def __init__(self, chooser: Session | Review, answers: dict[int, Answer]) -> None:
        self._chooser, self._answers = chooser, answers
        self._changes, self._stopping = 0, False
        self._told = threading.Condition()
        self.snapshot = chooser.start(answers)
        self.learnt = len(answers)
        """How many answers and skips the snapshot knows of."""
        self.busy = True
        self.fault: str | None = None

    def tell(self, answers: dict[int, Answer]) -> None:
        """`answers` are all of them, and must not be changed afterwards."""
        with self._told:
            self._answers = answers
            self._changes += 1
            self._told.notify()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=copy_context().run, args=[self._keep_learning], name="learning", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._told:
                self._stopping = True
                self._told.notify()
            with suppress(KeyboardInterrupt):  # A second Ctrl-C does not wait.
                thread.join(_SECONDS_TO_STOP)

    def advance(self, stage: str, done: int, total: int | None) -> None:
        """As the thread's progress listener, this ends a long step early."""
        if self._stopping:
            raise CancelledError

    def announce(self, message: str) -> None:
        self._announcing.run(progress.announce, message)

    def _keep_learning(self) -> None:
        self._announcing = copy_context()
        with progress.listening(self), suppress(CancelledError):
            while not self._stopping:
                with self._told:
                    answers, self._changes, self.busy = self._answers, 0, True
                self._learn(answers)
                if self.fault or not self.snapshot.growing:
                    self.busy = False
                    self._wait_for_answers()

    def _learn(self, answers: dict[int, Answer]) -> None:
        try:
            self.snapshot, self.learnt, self.fault = self._chooser.learn(answers), len(answers), None
        except CancelledError:
            raise
        except WordprintError as error:
            self.fault = str(error)
        except Exception as error:
            logging.getLogger("wordprint.labelling").exception("Learning failed. The answers are still being saved.")
            self.fault = f"{type(error).__name__}. The terminal says where."

    def _wait_for_answers(self) -> None:
        with self._told:
            while not self._stopping and self._changes < _ANSWERS_AT_ONCE:
                if not self._told.wait(_PAUSE) and self._changes:
                    return
