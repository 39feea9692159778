"""`nowcast explain`."""

from typing import Annotated, Any

import typer

from nowcast.cli.options import AsJson, Inputs, IssueTime, Out, print_json, with_reading_options
from nowcast.cli.rain import Band, MeltingLevel

_MODELS = "For rain, as in `nowcast rain`. For the nowcast, causal or causal-extremes."


@with_reading_options
def explain(
    inputs: Inputs,
    reading: dict[str, Any],
    out: Out = None,
    target: Annotated[str, typer.Option(help="rain or nowcast.")] = "rain",
    model: Annotated[str | None, typer.Option(help=_MODELS)] = None,
    issue_time: IssueTime = None,
    scans: Annotated[int, typer.Option(help="Of rain, up to the issue time.")] = 1,
    band: Band = None,
    melting_level_km: MeltingLevel = None,
    as_json: AsJson = False,
) -> None:
    """Map what ZDR and KDP add to rain or to the nowcast. With -o, write .nc or .zarr."""
    import nowcast
    from nowcast.dualpol import story
    from nowcast.dualpol.gain import NO_TRUTH, did_it_help

    case = nowcast.open_case(inputs, **reading)
    parts = nowcast.contributions(
        case,
        target,
        model=model,
        issue_time=issue_time,
        scans=scans,
        band=band,
        melting_level_km=melting_level_km,
    )
    check = did_it_help(case, parts)
    if out:
        nowcast.save_case(parts.assign(error_saved=check.error_saved) if check else parts, out)
    point, shares = story.strongest_point(parts), story.mean_shares(parts)
    report: dict[str, Any] = story.labels(parts) | {
        "target": target,
        "units": parts.attrs["units"],
        "summary": story.summary(parts),
        "strongest": point and story.pixel_sentence(case, parts, *point),
        "contribution": shares.to_dict("index"),
        "did_it_help": check and check.gain.as_dict(),
        "out": out,
    }
    if as_json:
        print_json(report)
        return
    lines = [report["summary"], *report["notes"]]
    if point:
        where = f"Strongest at x = {point[0] / 1000:.0f} km, y = {point[1] / 1000:.0f} km."
        lines += [shares.round(2).to_string(), f"{where} {report['strongest']}"]
    lines.append(check.gain.sentence if check else NO_TRUTH[target])
    lines.append(f"Wrote {out}" if out else "Nothing was written; add -o maps.nc to keep it.")
    typer.echo("\n".join(lines))
