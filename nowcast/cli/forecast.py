"""`nowcast forecast`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nowcast.cli.options import (
    AsJson,
    Inputs,
    IssueTime,
    Model,
    Out,
    numbers,
    print_json,
    with_reading_options,
)


@with_reading_options
def forecast(
    inputs: Inputs,
    reading: dict[str, Any],
    out: Out = None,
    model: Model = None,
    issue_time: IssueTime = None,
    lead_minutes: Annotated[
        float | None, typer.Option(help="Up to 120. Default: 10 steps.")
    ] = None,
    members: Annotated[int, typer.Option(help="Add members, rain totals and arrival times.")] = 0,
    thresholds: Annotated[str | None, typer.Option(help="Add probabilities, as 35,45.")] = None,
    calibrated: Annotated[
        bool | None, typer.Option("--calibrated/--raw", help="Default: networks are calibrated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Forecast a case. With -o, write the forecast as .nc, .zarr or .tif."""
    import nowcast
    from nowcast.forecasting.summary import summarise

    ahead = nowcast.forecast(
        nowcast.open_case(inputs, **reading),
        model,
        issue_time,
        lead_minutes=lead_minutes,
        members=members,
        thresholds=None if thresholds is None else numbers(thresholds, "thresholds"),
        calibrated=calibrated,
    )
    if out:
        nowcast.save_case(ahead, out)
    summary = summarise(ahead)
    if as_json:
        print_json(summary | {"out": out})
    else:
        _print(summary, out)


def _print(summary: dict[str, Any], out: Path | None) -> None:
    import pandas as pd

    issued = pd.Timestamp(summary["issue_time"])
    clock = "UTC" if summary["time_is_real"] else "(placeholder time)"
    typer.echo(f"{summary['model']} on {summary['device']}, issued {issued:%Y-%m-%d %H:%M} {clock}")
    for note in summary["notes"]:
        typer.echo(note)
    typer.echo(pd.DataFrame(summary["leads"]).to_string(index=False))
    typer.echo(f"Wrote {out}" if out else "Nothing was written; add -o forecast.nc to keep it.")
