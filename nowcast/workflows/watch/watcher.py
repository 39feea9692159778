"""Keeping a folder's forecasts and scores in step with its files, one piece of work at a time.

A file that lands, changes or comes late queues every forecast that could have read it, and a
forecast queues the scans that check it. So the results depend on the files alone, not on the
order in which they came or on how often the watcher was stopped.
"""

import hashlib
import time as clock
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np
import xarray as xr

from nowcast.case import Kind, kind_of, read_frames, step_minutes, until
from nowcast.errors import InputError
from nowcast.forecasting.registry import DEFAULT_MODEL, Model, get_model, list_models
from nowcast.forecasting.request import MAX_LEAD_MINUTES
from nowcast.forecasting.runner import forecast
from nowcast.io.opening import check_options
from nowcast.io.reader import ReadOptions
from nowcast.io.tables import to_csv
from nowcast.settings import cache_dir
from nowcast.storage import write_text
from nowcast.verification.tables import by_lead
from nowcast.workflows.verify_case import chosen_models
from nowcast.workflows.watch import inbox
from nowcast.workflows.watch.archive import Archive
from nowcast.workflows.watch.inbox import Inbox, as_time, reach_back, times_of
from nowcast.workflows.watch.ledger import Ledger, Record
from nowcast.workflows.watch.scoring import count_against, running_scores
from nowcast.workflows.watch.situation import Situation

# How far back forecasts are caught up on, scored, and kept in the cache: whichever is longer.
KEPT_SCANS, KEPT_HOURS = 144, 12
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Watch:
    """What to follow. Without `out`, results go to the cache and only recent ones are kept."""

    folder: Path
    models: Sequence[str] = (DEFAULT_MODEL,)
    lead_minutes: float | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    out: Path | None = None

    @property
    def key(self) -> str:
        told = (
            self.folder.resolve(),
            [*self.models],
            self.lead_minutes,
            sorted(self.reading.items()),
        )
        return hashlib.sha256(repr(told).encode()).hexdigest()[:16]

    def check(self) -> None:
        if not self.folder.is_dir():
            raise InputError(f"There is no folder '{self.folder}' to follow.")
        if self.out and self.folder.resolve().is_relative_to(self.out.resolve()):
            raise InputError("The forecasts need a folder of their own, apart from the scans.")
        if self.reading.get("step_minutes"):
            raise InputError("Followed files must carry their times, inside or in their names.")
        if self.lead_minutes is not None and not 0 < self.lead_minutes <= MAX_LEAD_MINUTES:
            raise InputError(f"The lead must be between 0 and {MAX_LEAD_MINUTES} minutes.")
        check_options(ReadOptions(**self.reading))


@dataclass(frozen=True)
class Step:
    """What a step did: nothing, if it is idle."""

    is_idle: bool = False
    issued: int | None = None  # the scan that it forecast from
    scored: int | None = None
    skipped: Mapping[str, str] = field(default_factory=dict)  # why, by file


class Watcher:
    def __init__(self, watch: Watch) -> None:
        watch.check()
        self.watch, self.trouble = watch, ""
        self.archive = Archive((watch.out or cache_dir() / "watch" / watch.key).resolve())
        self._ledger_path = self.archive.folder / "watch.json"
        self.ledger = Ledger.load(self._ledger_path, watch.key + _versions(watch.models))
        folder = watch.folder.resolve()
        self.inbox = Inbox(folder, watch.reading, self.ledger.files, self.archive.folder)

    @property
    def models(self) -> list[Model]:
        return chosen_models(self.watch.models, cast(Kind, self.ledger.kind))

    @property
    def backlog(self) -> int:
        return self.inbox.unread + len(self.ledger.to_forecast)

    def steps(self, *, until_done: bool = False) -> Iterator[Step]:
        """Work on, and wait when there is nothing to do. `until_done` ends there instead."""
        while True:
            began = clock.thread_time()
            step = self.step()
            busy_seconds = clock.thread_time() - began
            yield step
            if step.is_idle:
                if until_done and not self.inbox.unsettled:
                    return
                clock.sleep(max(POLL_SECONDS, 5 * busy_seconds))  # a huge folder is slow to list

    def step(self) -> Step:
        """The newest scan comes first; then the rest in order, each scored when it can be."""
        ledger, skipped = self.ledger, self._take_in()
        issued = scored = None
        first = min(ledger.to_forecast, default=None)
        if first is not None and (newest := self.inbox.times[-1]) in ledger.to_forecast:
            issued = self._forecast(newest)
        elif self.inbox.unread:
            pass
        elif ledger.to_score and (first is None or min(ledger.to_score) < first):
            scored = self._score(min(ledger.to_score))
        elif first is not None:
            issued = self._forecast(first)
        elif skipped is None:
            return Step(is_idle=True)
        ledger.save(self._ledger_path)
        return Step(False, issued, scored, skipped or {})

    def _take_in(self) -> dict[str, str] | None:
        """Queue what new files touch. Returns those that are of no use, or None if none came."""
        known = self.problems()
        try:
            changed, self.trouble = self.inbox.take_in(), ""
        except OSError as error:  # a share that is away for a while
            changed, self.trouble = None, f"The folder can't be read: {error.strerror}."
        times = self.inbox.times
        self.ledger.to_forecast &= set(times)
        if changed is None:
            return None
        oldest = reach_back(times, times[-1], KEPT_SCANS, 60 * KEPT_HOURS) if times else 0
        for time in times if changed else ():
            start = reach_back(times, time, inbox.HISTORY_SCANS, inbox.HISTORY_MINUTES)
            if time >= oldest and any(start <= each <= time for each in changed):
                self.ledger.to_forecast.add(time)
        self._forget([time for time in self.ledger.scans if time < oldest])
        self.archive.sweep()
        return {name: why for name, why in self.problems().items() if known.get(name) != why}

    def problems(self) -> dict[str, str]:
        return {name: entry.problem for name, entry in self.ledger.files.items() if entry.problem}

    def _forget(self, scans: Sequence[int], *, wrong: bool = False) -> None:
        for scan in scans:
            del self.ledger.scans[scan]
            self.ledger.to_score.discard(scan)
            for model in self.models if wrong or self.watch.out is None else ():
                self.archive.remove(model.name, scan)

    def _forecast(self, file_time: int) -> int | None:
        """From the scan that a file belongs to, which may be one sweep of it."""
        ledger = self.ledger
        try:
            case = self.inbox.case_at(file_time)
            seen = until(case, as_time(file_time))
        except InputError:  # a file has changed under us, and will be queued again
            ledger.to_forecast.discard(file_time)
            return None
        if ledger.kind not in ("", kind_of(seen)):
            self._forget([*ledger.scans])
        scan, ledger.kind = times_of(seen)[-1], kind_of(seen)
        following = next((time for time in times_of(case) if time > scan), file_time + 1)
        # Files that were taken for a scan of their own before the others had come.
        self._forget([time for time in ledger.scans if scan < time < following], wrong=True)
        record = ledger.scans[scan] = self._issue(seen, scan)
        ledger.to_forecast -= {time for time in ledger.to_forecast if scan <= time < following}
        end = max(record.valid_times, default=scan) + inbox.MINUTE_NS * (record.step_minutes or 0)
        ledger.to_score |= {time for time in ledger.scans if scan <= time < end or time == scan}
        return scan

    def _issue(self, seen: xr.Dataset, scan: int) -> Record:
        record = Record(step_minutes(seen))
        for model in self.models:
            try:
                ahead = forecast(seen, model.name, lead_minutes=self.watch.lead_minutes)
            except InputError as error:
                record.refusals[model.name] = str(error)
                continue
            self.archive.write(ahead, scan)
            record.valid_times = times_of(ahead)
        if record.refusals or np.isnan(read_frames(seen, [-1])).all():
            record.valid_times = []
        return record

    def _score(self, scan: int) -> int | None:
        ledger = self.ledger
        ledger.to_score.discard(scan)
        seen = self._seen(scan)
        if seen is None:
            return None
        ledger.scans[scan].counts = count_against(seen, ledger.scans, self.archive, self.models)
        if not ledger.to_score and (scores := running_scores(seen, ledger.scans, self.models)):
            write_text(self.archive.folder / "scores.csv", to_csv(by_lead(scores)))
        return scan

    def _seen(self, scan: int) -> xr.Dataset | None:
        """The case that ends with this scan; None if its file has gone."""
        with suppress(InputError):
            seen = until(self.inbox.case_at(scan), as_time(scan))
            if times_of(seen)[-1] == scan:
                return seen
        return None

    def situation(self) -> Situation | None:
        """The newest scan, with its forecasts and the scores so far."""
        scans = self.ledger.scans
        seen = self._seen(max(scans)) if scans else None
        if seen is None:
            return None
        scan, missing = max(scans), "The forecast's file has been removed."
        forecasts = {
            model: scans[scan].refusals.get(model.name)
            or self.archive.read(model.name, scan)
            or missing
            for model in self.models
        }
        landed_ns = max(e.modified_ns for e in self.ledger.files.values() if e.times)
        return Situation(
            seen.assign_attrs(title=self.inbox.folder.name), forecasts, landed_ns / 1e9
        )

    def scores(self, situation: Situation) -> xr.Dataset | None:
        return running_scores(situation.case, self.ledger.scans, self.models)


def _versions(names: Sequence[str]) -> str:
    """Of radar's and satellite's models alike, since the folder may be empty as yet."""
    known = [*list_models("radar"), *list_models("satellite")]
    for name in names:
        if name.casefold() not in (model.name.casefold() for model in known):
            get_model(name, "radar")  # says which there are
    wanted = {name.casefold() for name in names}
    return "".join(f" {model.version}" for model in known if model.name.casefold() in wanted)
