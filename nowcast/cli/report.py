"""`nowcast report`: a case review, or its figures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nowcast.cli.options import AsJson, Inputs, print_json, with_reading_options
from nowcast.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

    from nowcast.workflows.notes import Notes

Out = Annotated[
    Path,
    typer.Option(
        "--out",
        "-o",
        help=".html is the review; .png or .pdf map panels or a --sheet; .gif or .mp4 the loop; "
        ".nc or .tif one model's forecast.",
    ),
]


@with_reading_options
def report(
    inputs: Inputs,
    reading: dict[str, Any],
    out: Out = Path("review.html"),
    model: Annotated[str | None, typer.Option(help="Names, as steered,extrapolation.")] = None,
    issue_time: Annotated[
        str | None, typer.Option(help="UTC, as 2016-07-11T21:30. Default: in mid-case.")
    ] = None,
    lead_minutes: Annotated[
        float | None, typer.Option(help="Up to 120. Default: 10 steps.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="A contact sheet: 'leads', or 'scans' with their verdicts.")
    ] = None,
    at_minutes: Annotated[
        float | None, typer.Option(help="The map panels' lead. Default: the last with a scan.")
    ] = None,
    note: Annotated[list[str] | None, typer.Option(help="Add a paragraph to the notes.")] = None,
    mark: Annotated[
        list[str] | None, typer.Option(help="Mark a frame, as '2016-07-11T21:30=Bow echo'.")
    ] = None,
    reports: Annotated[Path | None, typer.Option(help="A CSV file of storm reports.")] = None,
    time_zone: Annotated[
        str | None, typer.Option(help="Show local time too, as Asia/Shanghai.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a case review as one offline HTML file, with the notes saved in the app."""
    from nowcast.io.opening import open_case
    from nowcast.workflows.review.content import Review
    from nowcast.workflows.review.exports import save_review
    from nowcast.workflows.review.formats import FORECAST_SUFFIXES, checked_suffix

    out, names = out.expanduser(), model.replace(",", " ").split() if model else None
    if checked_suffix(out, sheet) in FORECAST_SUFFIXES and len(names or ()) > 1:
        raise InputError(f"{out.name} can hold one model's forecast; name one.")
    if out.exists() and any(Path(each).exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out.name} is the case itself; choose another name.")
    case = open_case(inputs, **reading)
    notes = _notes(case, note or [], mark or [], reports, time_zone)
    review = Review.of(case, names, issue_time, notes=notes, lead_minutes=lead_minutes)
    save_review(review, out, sheet, at_minutes)
    if as_json:
        versions = {model.name: model.version for model in review.models}
        about = {"issue_time": review.issue_time, "models": versions, "labels": review.labels}
        print_json({"out": out, "bytes": out.stat().st_size, **about})
    else:
        labels = "".join(f" {label}." for label in review.labels)
        typer.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).{labels}")


def _notes(
    case: "xr.Dataset",
    paragraphs: list[str],
    marks: list[str],
    reports: Path | None,
    time_zone: str | None,
) -> "Notes":
    """The saved notes, with the flags' additions for this one report."""
    from dataclasses import replace

    from nowcast.figures.local_time import checked_zone
    from nowcast.workflows.notes import Notebook, scan_time
    from nowcast.workflows.storm_reports import read_reports

    saved = Notebook.of(case).read()
    marked = {scan_time(case, at): text for at, _, text in (m.partition("=") for m in marks)}
    table = saved.reports if reports is None else read_reports(reports.expanduser(), case)
    if left_out := table.attrs.get("left_out"):
        typer.echo(f"{left_out} report(s) lie off the case's map or time.", err=True)
    return replace(
        saved,
        text="\n\n".join(filter(None, [saved.text, *paragraphs])),
        marks={**saved.marks, **marked},
        reports=table,
        time_zone=checked_zone(time_zone) if time_zone else saved.time_zone,
    )
