"""A watcher on a thread of its own, shared by everybody who follows the same folder."""

import threading
import time as clock
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import xarray as xr

from nowcast.errors import InputError
from nowcast.workflows.watch.situation import Situation
from nowcast.workflows.watch.watcher import Step, Watch, Watcher

MAX_FOLLOWED = 6
# A browser wakes a hidden tab once a minute. Later scans are caught up on when somebody returns.
_UNASKED_SECONDS = 150
_LOCK = threading.Lock()
_followers: dict[str, "Follower"] = {}


@dataclass(frozen=True, eq=False)
class Status:
    """What a follower knows. It is replaced whole, so pages can read it without a lock."""

    situation: Situation | None = None
    scores: xr.Dataset | None = None
    backlog: int = 0
    skipped: Mapping[str, str] = field(default_factory=dict)
    trouble: str = ""


class Follower:
    def __init__(self, watch: Watch) -> None:
        self.status, self._watcher = Status(), Watcher(watch)
        self.viewers: dict[str, float] = {}  # when each last asked
        self.thread = threading.Thread(target=self._run, daemon=True)

    @property
    def is_wanted(self) -> bool:
        return clock.monotonic() - max([*self.viewers.values(), -1e9]) < _UNASKED_SECONDS

    def _run(self) -> None:
        try:
            self._publish_situation()
            for step in self._watcher.steps():
                self._publish(step)
                if not self.is_wanted:
                    return
        except Exception as error:  # a desk that has stopped must say so
            why = str(error) if isinstance(error, InputError) else repr(error)
            self.status = replace(self.status, backlog=0, trouble=f"Following has stopped. {why}")

    def _publish(self, step: Step) -> None:
        watcher = self._watcher
        if step.issued is not None and step.issued == max(watcher.ledger.scans):
            self._publish_situation()
        situation, scores = self.status.situation, self.status.scores
        if situation and (step.scored is not None or not scores) and not watcher.ledger.to_score:
            scores = watcher.scores(situation)
        self.status = Status(
            situation, scores, watcher.backlog, watcher.problems(), watcher.trouble
        )

    def _publish_situation(self) -> None:
        if situation := self._watcher.situation():
            _ = situation.hazards  # worked out here, so that no page waits for them
            self.status = replace(self.status, situation=situation)


def follow(watch: Watch, viewer: str) -> Status:
    """Start following if need be. It goes on for as long as any viewer keeps asking."""
    with _LOCK:
        for key, follower in list(_followers.items()):
            stopped = not follower.thread.is_alive()
            if stopped and not (follower.is_wanted and follower.status.trouble):
                del _followers[key]
        if watch.key not in _followers:
            if sum(follower.is_wanted for follower in _followers.values()) >= MAX_FOLLOWED:
                raise InputError(f"This server follows {MAX_FOLLOWED} folders already.")
            _followers[watch.key] = Follower(watch)
        _leave(viewer, but=watch.key)
        follower = _followers[watch.key]
        follower.viewers[viewer] = clock.monotonic()
        if follower.thread.ident is None:
            follower.thread.start()
        return follower.status


def unfollow(viewer: str) -> None:
    with _LOCK:
        _leave(viewer)


def _leave(viewer: str, but: str = "") -> None:
    for key in _followers.keys() - {but}:
        _followers[key].viewers.pop(viewer, None)
