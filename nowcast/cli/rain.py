"""`nowcast rain`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nowcast.cli.options import AsJson, Inputs, Out, print_json, with_reading_options

Band = Annotated[str | None, typer.Option(help="S, C or X. Default: the case's own.")]
MeltingLevel = Annotated[
    float | None, typer.Option(help="Rain is given only below it. Default: 4.")
]
_MODELS = (
    "causal-graph (the default at S and C band), stack, full-graph, no-graph, lstm, dsarf, "
    "per-pixel, blend (the default otherwise), z, z-zdr or kdp."
)


@with_reading_options
def rain(
    inputs: Inputs,
    reading: dict[str, Any],
    out: Out = None,
    model: Annotated[str | None, typer.Option(help=_MODELS)] = None,
    band: Band = None,
    melting_level_km: MeltingLevel = None,
    gauges: Annotated[
        Path | None, typer.Option(help="Score every estimator on a CSV of time, lon, lat, rain.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate rain from ZH, ZDR and KDP. With -o, write it as .nc or .zarr."""
    import nowcast
    from nowcast.dualpol import story
    from nowcast.dualpol.assessment import check_on_gauges
    from nowcast.dualpol.estimators.registry import get_estimator
    from nowcast.dualpol.gauges import read_gauges
    from nowcast.dualpol.rain import RainSource

    case = nowcast.open_case(inputs, **reading)
    readings = read_gauges(gauges, case) if gauges else None
    result = nowcast.estimate_rain(case, model, band=band, melting_level_km=melting_level_km)
    if out:
        nowcast.save_case(result, out)
    scans = story.rain_by_scan(result)
    report: dict[str, Any] = story.labels(result) | {"scans": scans.to_dict("records"), "out": out}
    lines = [
        report["model_title"],
        *report["notes"],
        scans.to_string(index=False, float_format="%.2f"),
    ]
    if readings:
        source = RainSource(case, band, melting_level_km)
        check = check_on_gauges(source, readings, get_estimator(model, source.band))
        report["gauges"] = {
            "used": check.used,
            "left_out": check.left_out,
            "errors": check.errors.reset_index().to_dict("records"),
            "did_it_help": check.gain.as_dict(),
        }
        counted = f"Errors in mm/h at {check.used} gauge readings ({check.left_out} left out):"
        lines += [counted, check.errors.round(2).to_string(), check.gain.sentence]
    if as_json:
        print_json(report)
    else:
        written = f"Wrote {out}" if out else "Nothing was written; add -o rain.nc to keep it."
        typer.echo("\n".join([*lines, written]))
