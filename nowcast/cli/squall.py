"""`nowcast squall`: find squall lines, follow them, and say where they are going."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nowcast.cli.options import AsJson, Inputs, IssueTime, print_json, with_reading_options
from nowcast.errors import InputError

if TYPE_CHECKING:
    from nowcast.squall.ahead import LineOutlook
    from nowcast.squall.detect import Survey


@with_reading_options
def squall(
    inputs: Inputs,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Write .json, .csv or .geojson.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="blend (the default), rule, vgg, or your own network.")
    ] = None,
    issue_time: IssueTime = None,
    lead_minutes: Annotated[
        float, typer.Option(min=0, max=120, help="How far ahead to look for lines; 0 not to.")
    ] = 60,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find squall lines up to the issue time, and list the cities in their path."""
    from nowcast.case import until
    from nowcast.geo.grid import Grid
    from nowcast.io.opening import open_case
    from nowcast.squall import export
    from nowcast.squall.ahead import look_ahead
    from nowcast.squall.detect import survey_lines

    case = until(open_case(inputs[0] if len(inputs) == 1 else inputs, **reading), issue_time)
    if out is not None:
        export.check_destination(out, Grid.of(case))
    survey, outlook = survey_lines(case, model=model), None
    if lead_minutes:
        try:
            outlook = look_ahead(case, model=model, lead_minutes=lead_minutes)
        except InputError as reason:  # too few scans for a nowcast are enough for a verdict
            typer.echo(f"No outlook: {reason}", err=True)
    if out is not None:
        export.save_lines(out, survey, outlook)
    if as_json:
        print_json(export.document(survey, outlook))
    else:
        typer.echo("\n".join([*_observed(survey), *(_ahead(outlook) if outlook else [])]))


def _observed(survey: "Survey") -> list[str]:
    import pandas as pd

    from nowcast.case import has_real_times, is_simulated
    from nowcast.squall.export import describe_line

    timeline = survey.timeline
    last = pd.Timestamp(timeline["time"].values[-1])
    labels = ", simulated" * is_simulated(timeline)
    labels += ", placeholder times" * (not has_real_times(timeline))
    said = [f"{timeline.attrs.get('title', 'Case')}{labels}: scans to {last:%Y-%m-%d %H:%M} UTC"]
    said += [
        f"Squall line from {pd.Timestamp(onset):%d %b %H:%M} to {pd.Timestamp(end):%d %b %H:%M}"
        for onset, end in survey.periods()
    ] or ["No squall line."]
    said.append(f"Probability at {last:%H:%M}: {timeline['probability'].values[-1]:.2f}")
    for line in survey.lines_at():
        stage = f" ({line.stage})" * bool(line.stage)
        cut = "; the edge of coverage cuts it" * line.is_cut
        said.append(f"Line {line.track}{stage}: {describe_line(line)}{cut}")
    return said


def _ahead(outlook: "LineOutlook") -> list[str]:
    from nowcast.squall.ahead import CAVEAT
    from nowcast.squall.export import arrival_window

    last, cities = outlook.timeline.isel(time=-1), outlook.arrivals()
    said = [f"Chance of a line in {last['lead'].item():.0f} minutes: {last['chance'].item():.0%}"]
    if not cities.empty:
        rows = cities.to_dict("records")
        said += [f"  {c['place']:<24}{c['chance']:>5.0%}  {arrival_window(c)}" for c in rows]
        said.append(CAVEAT)
    return said
