"""Slow work in the background, so that a page shows what it has and stays live."""

from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

Result = TypeVar("Result")

# A cached result arrives within this time, and then the page is drawn once instead of twice.
_GRACE_SECONDS = 0.08
_POLL_SECONDS = 0.1


class Jobs:
    """One page's jobs for one session. They run one at a time, in the order asked for."""

    def __init__(self, name: str) -> None:
        self._known: dict[Hashable, Future[Any]] = st.session_state.setdefault(f"jobs_{name}", {})
        if "job_worker" not in st.session_state:
            st.session_state["job_worker"] = ThreadPoolExecutor(1)
        self._worker: ThreadPoolExecutor = st.session_state["job_worker"]
        self._wanted: set[Hashable] = set()
        self._awaited: list[Future[Any]] = []

    def result(self, key: Hashable, function: Callable[[], Result]) -> Result | None:
        """What `function` returned or raised; None while it runs. It must not call streamlit."""
        self._wanted.add(key)
        if key not in self._known:
            self._known[key] = self._worker.submit(function)
            if not self._awaited:
                wait([self._known[key]], _GRACE_SECONDS)
        future = self._known[key]
        if future.done():
            return future.result()
        self._awaited.append(future)
        return None

    def now(self, key: Hashable, function: Callable[[], Result]) -> Result:
        """For what the page can't be drawn without: run at once, and kept like a job."""
        self._wanted.add(key)
        if key not in self._known:
            done: Future[Result] = Future()
            done.set_result(function())
            self._known[key] = done
        return self._known[key].result()

    def finish(self) -> None:
        """End the page: drop the jobs it no longer asks for, and run it again when one is done."""
        for key in self._known.keys() - self._wanted:
            self._known.pop(key).cancel()
        if not self._awaited:
            return
        heartbeat = st.empty()
        while not wait(self._awaited, _POLL_SECONDS, FIRST_COMPLETED).done:
            heartbeat.empty()  # Streamlit notices the user's next click only when it is called
        st.rerun()
