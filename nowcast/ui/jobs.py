"""Slow work in the background, so that a page shows what it has and stays live."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

import streamlit as st

Result = TypeVar("Result")

# A cached result arrives within this time, and then the page is drawn once instead of twice.
_GRACE_SECONDS = 0.08
_POLL_SECONDS = 0.05


@dataclass
class _Queue:
    worker: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    futures: dict[Hashable, Future[Any]] = field(default_factory=dict)

    def drop_unstarted(self) -> None:
        self.futures = {key: job for key, job in self.futures.items() if not job.cancel()}


def wait_for_torch_import() -> None:
    """SciPy looks into torch wherever it finds it, and fails on one that a job is still loading."""
    if "torch" in sys.modules:
        import_module("torch")


class Jobs:
    """One page's jobs for one session. They run one at a time, in the order asked for."""

    def __init__(self, name: str) -> None:
        queues: dict[str, _Queue] = st.session_state.setdefault("job_queues", {})
        for other in queues.keys() - {name}:  # the user has left that page
            queues[other].drop_unstarted()
        self._queue = queues.setdefault(name, _Queue())
        self._wanted: set[Hashable] = set()
        self._awaited: dict[Hashable, Callable[[], Any]] = {}

    def result(self, key: Hashable, function: Callable[[], Result]) -> Result | None:
        """What `function` returned or raised; None while it runs. It must not call streamlit."""
        self._wanted.add(key)
        # A server's first job will load torch, and the page should be on the screen before that.
        if key not in self._queue.futures and not self._awaited and "torch" in sys.modules:
            wait([self._started(key, function)], _GRACE_SECONDS)
        future = self._queue.futures.get(key)
        if future and future.done():
            return future.result()
        self._awaited[key] = function
        return None

    def now(self, key: Hashable, function: Callable[[], Result]) -> Result:
        """For what the page can't be drawn without: run at once, and kept like a job."""
        self._wanted.add(key)
        if key not in self._queue.futures:
            done: Future[Result] = Future()
            done.set_result(function())
            self._queue.futures[key] = done
        return self._queue.futures[key].result()

    def finish(self) -> None:
        """End the page: drop the jobs it no longer asks for, and run it again when one is done."""
        for key in self._queue.futures.keys() - self._wanted:
            self._queue.futures.pop(key).cancel()
        if not self._awaited:
            return
        running = [self._started(key, function) for key, function in self._awaited.items()]
        heartbeat = st.empty()
        while not wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            heartbeat.empty()  # Streamlit notices the user's next click only when it is called
        wait(running, _GRACE_SECONDS)
        st.rerun()

    def _started(self, key: Hashable, function: Callable[[], Any]) -> Future[Any]:
        if key not in self._queue.futures:
            self._queue.futures[key] = self._queue.worker.submit(function)
        return self._queue.futures[key]
