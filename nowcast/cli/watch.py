"""`nowcast watch`: forecast each scan as it lands in a folder."""

import json
import time as clock
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nowcast.cli.options import with_reading_options
from nowcast.errors import InputError

if TYPE_CHECKING:
    from nowcast.workflows.watch.situation import Situation
    from nowcast.workflows.watch.watcher import Step, Watcher

_HEARTBEAT_SECONDS = 60


@with_reading_options
def watch(
    folder: Annotated[Path, typer.Argument(help="The folder in which scans land.")],
    reading: dict[str, Any],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A folder for forecasts and scores.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Names, as steered,extrapolation.")] = None,
    lead_minutes: Annotated[
        float | None, typer.Option(help="Up to 120. Default: 10 steps.")
    ] = None,
    place: Annotated[
        list[str] | None, typer.Option(help="Raise alerts for a city or LON,LAT. May be repeated.")
    ] = None,
    radius_km: Annotated[float, typer.Option(min=1, max=300, help="How near is near.")] = 20,
    once: Annotated[bool, typer.Option("--once", help="Catch up with the folder and end.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON an event.")] = False,
) -> None:
    """Forecast each scan as it lands, score earlier forecasts, and raise alerts."""
    from nowcast.forecasting.registry import DEFAULT_MODEL
    from nowcast.forecasting.run import clear_caches
    from nowcast.workflows.watch.watcher import Watch, Watcher

    names = (model or "").replace(",", " ").split() or [DEFAULT_MODEL]
    watcher = Watcher(
        Watch(folder.expanduser(), names, lead_minutes, reading, out and out.expanduser())
    )
    log = _Log(watcher, place or [], radius_km, as_json)
    with suppress(KeyboardInterrupt):
        log.say("start", f"Following {folder}; writing to {watcher.archive.folder}")
        log.newest()
        for step in watcher.steps(until_done=once):
            log.step(step)
            clear_caches()  # no scan's forecast is asked for twice
    if once and not watcher.ledger.scans:
        raise InputError(watcher.trouble or f"There is no scan in {folder}.")


@dataclass
class _Log:
    watcher: "Watcher"
    places: list[str]
    radius_km: float
    as_json: bool
    situation: "Situation | None" = None
    said_at: float = 0

    def say(self, event: str, text: str, colour: str | None = None, **facts: object) -> None:
        line = {"event": event, "text": text, **facts}
        self.said_at = clock.monotonic()
        if self.as_json:
            typer.echo(json.dumps(line, ensure_ascii=False, default=str))
        else:
            typer.secho(text, fg=colour, bold=event == "alert")

    def step(self, step: "Step") -> None:
        ledger = self.watcher.ledger
        for name, why in step.skipped.items():
            self.say("skipped", f"Left out for now, {name}: {why}", "yellow", file=name)
        if step.issued is not None:
            self._forecasts(step.issued)
            if step.issued == max(ledger.scans):
                self.newest()
        if step.scored is not None and not (ledger.to_score or ledger.to_forecast):
            self._scores()
        if step.is_idle and clock.monotonic() - self.said_at > _HEARTBEAT_SECONDS:
            self._age()

    def _forecasts(self, scan: int) -> None:
        import pandas as pd

        issued, refusals = pd.Timestamp(scan), self.watcher.ledger.scans[scan].refusals
        for name in (model.name for model in self.watcher.models):
            facts = {"model": name, "issue_time": f"{issued:%Y-%m-%dT%H:%M:%S}Z"}
            if name in refusals:
                self.say("no_forecast", f"{issued:%H:%M}  {refusals[name]}", None, **facts)
            else:
                path = self.watcher.archive.path(name, scan)
                self.say("forecast", f"{issued:%H:%M}  {path.name}", None, out=path, **facts)

    def newest(self) -> None:
        from nowcast.geo.grid import Grid
        from nowcast.workflows.watch.places import find_place

        self.situation = situation = self.watcher.situation()
        if situation is None:
            return
        self._age()
        for text in self.places:
            place = find_place(Grid.of(situation.case), text, self.radius_km)
            for alert in (alerts := situation.alerts(place)):
                facts = {"place": place.name, "what": alert.what, "minutes": alert.minutes}
                self.say("alert", f"ALERT  {alert.text}", "red", **facts)
            try:
                if not alerts:
                    self.say("clear", situation.all_clear(place), place=place.name)
            except InputError as doubt:
                self.say("unseen", str(doubt), "yellow", place=place.name)

    def _age(self) -> None:
        from nowcast.figures.labels import case_labels

        if trouble := self.watcher.trouble:
            self.say("trouble", trouble, "yellow")
        if (situation := self.situation) is None:
            self.say("age", "No scan yet", age_seconds=None)
            return
        text = " · ".join([situation.age_text(), *case_labels(situation.case, self.watcher.models)])
        colour = "yellow" if situation.is_late() else None
        self.say("age", text, colour, age_seconds=round(situation.age_seconds()))

    def _scores(self) -> None:
        from nowcast.workflows.watch.scoring import score_lines

        if self.situation and (scores := self.watcher.scores(self.situation)):
            for name, text in score_lines(scores).items():
                self.say("scores", text, model=name, scans=scores.attrs["scans"])
