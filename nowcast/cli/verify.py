"""`nowcast verify`: score models on a case, or over a folder of cases."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nowcast.cli.options import AsJson, Inputs, numbers, print_json, with_reading_options
from nowcast.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


def _option(text: str, *flags: str) -> Any:
    return typer.Option(*flags, help=text, show_default=False)


@with_reading_options
def verify(
    inputs: Inputs,
    out: Annotated[Path | None, _option("Write the scores as .csv or .nc.", "--out", "-o")] = None,
    model: Annotated[
        list[str] | None,
        _option("Repeat it, list names with commas, or say 'all'. Default: four models."),
    ] = None,
    thresholds: Annotated[str | None, _option("Default: 25,35,45 dBZ, or 241,221 K.")] = None,
    every: Annotated[int, _option("Scans between forecasts. Default: 5.")] = 5,
    issue_time: Annotated[str | None, _option("Score this one forecast only (UTC).")] = None,
    start: Annotated[str | None, _option("The earliest issue time (UTC).")] = None,
    end: Annotated[str | None, _option("The latest issue time (UTC).")] = None,
    area: Annotated[str | None, _option("Score only WEST,SOUTH,EAST,NORTH, in degrees.")] = None,
    lead_minutes: Annotated[float | None, _option("How far ahead. Default: ten steps.")] = None,
    calibrated: Annotated[
        bool | None,
        _option("Calibrate the baselines too, or no model at all.", "--calibrated/--raw"),
    ] = None,
    probabilities: Annotated[
        bool, _option("Add reliability and Brier skill.", "--probabilities")
    ] = False,
    members: Annotated[int, _option("Add CRPS from this many members.")] = 0,
    split: Annotated[str | None, _option("Of a folder's index: train, validation or test.")] = None,
    numeric_only: Annotated[
        bool, _option("Skip a folder's picture-derived cases.", "--numeric-only")
    ] = False,
    workers: Annotated[int | None, _option("Processes for a folder. Default: one a core.")] = None,
    scheduler: Annotated[str | None, _option("A dask scheduler's address, for a folder.")] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Score models against what happened, on a case or over a folder of cases."""
    from nowcast.io.opening import open_case
    from nowcast.verification.season import season_scores, sources
    from nowcast.workflows import verify_files
    from nowcast.workflows.season import is_season, tally_season
    from nowcast.workflows.verify_case import Scoring, score_case

    if out is not None:
        verify_files.check_destination(out)
    names = ",".join(model).replace(",", " ").split() if model else None
    scoring = Scoring(
        thresholds=None if thresholds is None else numbers(thresholds, "thresholds"),
        every=every,
        issue_time=issue_time,
        period=(start, end) if start or end else None,
        area=None if area is None else numbers(area, "area", 4),
        lead_minutes=lead_minutes,
        calibrated=calibrated,
        members=members,
        probabilities=probabilities,
    )
    season = None
    with _progress_bar() as progress:
        if len(inputs) == 1 and is_season(Path(inputs[0]), split, **reading):
            season = tally_season(
                Path(inputs[0]),
                names,
                scoring,
                split=split,
                source="numeric" if numeric_only else "all",
                reading=reading,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
            results = {name: season_scores(cases) for name, cases in sources(season).items()}
        elif split is not None:
            raise InputError("--split takes one folder of cases with an index.csv.")
        else:
            case = open_case(inputs[0] if len(inputs) == 1 else inputs, **reading)
            results = {"": score_case(case, names, scoring, progress)}
    headline = next(iter(results.values()))
    (_print_json if as_json else _print_text)(results)
    if season is not None:
        verify_files.keep_season(headline, season)
    if out is not None:
        verify_files.save_scores(headline, out, season)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Scoring", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_text(results: dict[str, "xr.Dataset"]) -> None:
    from nowcast.verification.tables import decimals, describe, ranking

    for source, scores in results.items():
        table = ranking(scores).drop(columns="Model")
        formats = {name: f"{{:.{decimals(name, scores.attrs['kind'])}f}}".format for name in table}
        heading, *labels = describe(scores)
        typer.echo(f"{scores.attrs['title']}{source and f', {source}'}: {heading}\n")
        typer.echo(table.rename_axis(None).to_string(formatters=formats, na_rep="-"))
        typer.echo("\n".join(["", scores.attrs["verdict"], *labels, ""]))
    for note in scores.attrs["notes"].splitlines():
        typer.echo(note, err=True)


def _print_json(results: dict[str, "xr.Dataset"]) -> None:
    headline, *apart = map(_document, results.values())
    print_json(headline | ({"picture_derived": apart[0]} if apart else {}))


def _document(scores: "xr.Dataset") -> dict[str, Any]:
    """Shared values at the top, and each model's under its name, as (threshold, lead) lists."""
    own = [name for name, values in scores.variables.items() if "model" in values.dims]
    shared = {name: scores[name].values for name in scores.variables if name not in own}
    models = {
        model: {name: scores[name].values[index] for name in own if name != "model"}
        for index, model in enumerate(scores["model"].values.tolist())
    }
    return {
        **scores.attrs,
        **{str(name): value for name, value in shared.items()},
        "models": models,
    }
