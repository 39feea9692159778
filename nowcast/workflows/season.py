"""Scoring a folder of cases. `verification.season` turns the result into scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import Kind, kind_of
from nowcast.errors import InputError
from nowcast.forecasting.registry import Model
from nowcast.io.folders import INDEX_NAME, CaseEntry, case_entries
from nowcast.io.opening import open_case
from nowcast.verification.schedule import HEADLINE_STEPS
from nowcast.workflows.season_counts import KeptCounts, content_digest, remember_place
from nowcast.workflows.season_jobs import Job, run_jobs
from nowcast.workflows.verify_case import Progress, Scoring, chosen_models, side_by_side

# How many cases are opened to learn what a folder holds.
_PROBES = 3


@dataclass
class _Case:
    entry: CaseEntry
    name: str
    digest: str = ""
    tallies: dict[str, xr.Dataset | InputError] = field(default_factory=dict)
    failure: str = ""


def is_season(path: Path, split: str | None = None, **reading: Any) -> bool:
    """Whether a folder holds whole cases, rather than the scans of one."""
    path = path.expanduser()
    if not path.is_dir() or path.suffix.lower() == ".zarr":
        return False
    if split is not None or (path / INDEX_NAME).is_file():
        return True
    entries = case_entries(path)
    probed = _probe(entries, reading)[0] if len(entries) > 1 else []
    return any(scans > HEADLINE_STEPS[kind] for kind, scans in probed)


def _probe(
    entries: Sequence[CaseEntry], reading: Mapping[str, Any]
) -> tuple[list[tuple[Kind, int]], list[InputError]]:
    """The kind and length of the first cases that open, and why those before them didn't."""
    probed, errors = [], []
    for entry in entries:
        try:
            case = open_case(entry.path, **reading)
            probed.append((kind_of(case), case.sizes["time"]))
        except InputError as error:
            errors.append(error)
        if len(probed) == _PROBES:
            break
    return probed, errors


def tally_season(
    folder: Path,
    names: str | Sequence[str] | None,
    scoring: Scoring,
    *,
    split: str | None = None,
    source: str = "all",
    reading: Mapping[str, Any] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Tallies over case, model and lead step. Cases that fail are named in the `notes` attribute.

    `source` is "all", "numeric", "pictures", or "headline": numeric if there are any.
    """
    if workers is not None and workers < 1:
        raise InputError(f"A season needs 1 or more workers, not {workers}.")
    folder, reading = folder.expanduser(), reading or {}
    entries = _of_source(case_entries(folder, split), source)
    probed, errors = _probe(entries, reading)
    if not probed:
        raise InputError(f"No case in the folder can be opened. {errors[0]}")
    kind = Counter(kind for kind, _ in probed).most_common(1)[0][0]
    models, scoring = chosen_models(names, kind), replace(scoring.resolved(kind), by_scale=False)
    kept = KeptCounts(scoring, reading)
    cases = _recalled(folder, entries, models, kept, reading)
    waiting = [case for case in cases if not case.failure and len(case.tallies) < len(models)]
    jobs = [
        Job(case.entry.path.resolve(), kind, _missing(case, models), scoring, reading)
        for case in waiting
    ]
    for done, (index, outcome) in enumerate(run_jobs(jobs, workers, scheduler), 1):
        case = waiting[index]
        if isinstance(outcome, InputError):
            case.failure = str(outcome)
        else:
            case.tallies |= outcome
            for name, found in outcome.items():
                if isinstance(found, xr.Dataset):
                    kept.save(case.digest, name, found)
        if progress:
            progress(done, len(jobs))
    title = folder.resolve().name + (f", {split} split" if split else "")
    return _assembled(cases, models, kind).assign_attrs(title=title)


def _of_source(entries: list[CaseEntry], source: str) -> list[CaseEntry]:
    numeric = [entry for entry in entries if not entry.picture_derived]
    pictures = [entry for entry in entries if entry.picture_derived]
    choices = {"all": entries, "numeric": numeric, "pictures": pictures}
    if chosen := choices.get(source, numeric or pictures):
        return chosen
    wanted = {"numeric": "numeric ", "pictures": "picture-derived "}.get(source, "")
    raise InputError(f"The folder holds no {wanted}cases to score.")


def _recalled(
    folder: Path,
    entries: Sequence[CaseEntry],
    models: Sequence[Model],
    kept: KeptCounts,
    reading: Mapping[str, Any],
) -> list[_Case]:
    """The cases, with whatever earlier runs counted."""
    cases = []
    first_with: dict[str, str] = {}
    for entry in entries:
        inside = (
            entry.path.is_relative_to(folder) and ".." not in entry.path.parts[len(folder.parts) :]
        )
        case = _Case(
            entry, entry.path.relative_to(folder).as_posix() if inside else entry.path.name
        )
        cases.append(case)
        try:
            case.digest = content_digest(entry.path)
        except OSError as error:
            case.failure = f"{error.strerror}."
            continue
        if case.digest in first_with:
            case.failure = f"It is a copy of {first_with[case.digest]}."
            continue
        first_with[case.digest] = case.name
        remember_place(case.digest, entry.path, reading)
        found = {model.name: kept.load(case.digest, model) for model in models}
        case.tallies = {name: tallies for name, tallies in found.items() if tallies is not None}
    return cases


def _missing(case: _Case, models: Sequence[Model]) -> dict[str, str]:
    return {model.name: model.version for model in models if model.name not in case.tallies}


def _assembled(cases: Sequence[_Case], models: Sequence[Model], kind: Kind) -> xr.Dataset:
    """A case counts for every model or for none."""
    # Without an index that groups the files, each case says which event it belongs to.
    grouped = any(case.entry.event != case.entry.path.stem for case in cases)
    rows = []
    for case in cases:
        try:
            if not case.failure:
                rows.append(_row(case, models, kind, grouped))
        except InputError as error:
            case.failure = str(error)
    notes = [f"{case.name} was skipped. {case.failure}" for case in cases if case.failure]
    if not rows:
        raise InputError(f"No case could be scored: {notes[0]}")
    season = xr.concat(
        rows,
        "case",
        data_vars="all",
        coords="minimal",
        join="outer",
        compat="override",
        fill_value=0,
    )
    return season.drop_attrs().assign_attrs(kind=kind, notes="\n".join(notes))


def _row(case: _Case, models: Sequence[Model], kind: Kind, grouped: bool) -> xr.Dataset:
    tallies = {model.name: case.tallies[model.name] for model in models}
    joined = side_by_side(tallies, kind)
    facts, entry = joined.attrs, case.entry
    described = {
        "digest": case.digest,
        "event": entry.event if grouped else facts["event"] or entry.event,
        "provider": entry.provider or facts["provider"],
        "picture_derived": int(entry.picture_derived),
        "simulated": facts["simulated"],
        "step_minutes": facts["step_minutes"],
        "forecasts": joined.sizes["issue_time"],
    }
    trained = [
        found.attrs["trained_on"] for found in tallies.values() if isinstance(found, xr.Dataset)
    ]
    row = joined.sum("issue_time").expand_dims(case=[case.name])
    return row.assign_coords(
        {name: ("case", [value]) for name, value in described.items()}
    ).assign_coords(
        lead=np.arange(1, row.sizes["lead"] + 1),
        trained_on=(("case", "model"), [trained]),
    )
