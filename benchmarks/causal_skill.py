"""Every part of the causal paper on a real dual-polarisation sequence, and extremes on radar.

python benchmarks/causal_skill.py $DATA --split validation
"""

import argparse
import time
from pathlib import Path

import pandas as pd
import xarray as xr

import nowcast
from nowcast.dualpol import story
from nowcast.dualpol.assessment import side_by_side
from nowcast.dualpol.causal import comparison
from nowcast.dualpol.causal.forecast import causal_model, extremes_of
from nowcast.dualpol.gain import did_it_help
from nowcast.dualpol.rain import RainSource
from nowcast.io.folders import case_entries
from nowcast.verification.schedule import issue_times


def every_part(case: xr.Dataset) -> None:
    issues = issue_times(case, every=2)
    for issue in issues:
        parts = nowcast.contributions(case, "nowcast", issue_time=issue)
        model, check = causal_model(case, issue), did_it_help(case, parts)
        print(f"\nIssued {pd.Timestamp(issue):%H:%M}", story.graph_sentence(model), sep="\n")
        print("MIC", model.radius.mic.round(2), "Pearson", model.radius.pearson.round(2))
        print(story.extremes_sentence(extremes_of(model.history)), story.summary(parts), sep="\n")
        print(check and check.gain.sentence)
    scores = pd.concat(comparison.compare_nowcasts(case, issue) for issue in issues)
    print(f"\nMean of {len(issues)} issue times")
    print(scores.groupby(level=[0, 1], sort=False).mean().round(3).to_string())
    print("Pixels from 45 dBZ at each height:", (case["DBZH"] >= 45).sum(["time", "y", "x"]).values)
    print(story.summary(nowcast.contributions(case, scans=case.sizes["time"])))
    print(side_by_side(RainSource(case.sel(time=slice(issues[-1])))).round(1).to_string())


def extremes_on_radar(folder: Path, split: str) -> None:
    """The extremes need only ZH, and the radar cases hold far more strong echo."""
    tables, fitted = [], 0
    for entry in case_entries(folder, split):
        if not entry.picture_derived:
            case = nowcast.open_case(entry.path)
            for issue in issue_times(case, every=15):
                forecasts = comparison.with_and_without_extremes(case, issue)
                tables.append(comparison.extremes_scores(forecasts))
                fitted += extremes_of(causal_model(case, issue).history).tail is not None
    print(f"\nMedian of {len(tables)} forecasts on radar cases; a tail was fitted for {fitted}")
    print(pd.concat(tables).groupby(level=0).median().round(3).to_string())


def speed(case: xr.Dataset) -> None:
    """Processor time at an issue time that nothing has cached, beside the default nowcast's."""
    earlier, issue = case["time"].values[-2:]
    nowcast.forecast(case, issue_time=earlier)
    marks = [time.process_time()]
    nowcast.forecast(case, issue_time=issue)
    marks.append(time.process_time())
    for target in ("rain", "nowcast"):
        nowcast.contributions(case, target, issue_time=issue)
        marks.append(time.process_time())
        seconds = marks[-1] - marks[-2]
        ratio = seconds / (marks[1] - marks[0])
        print(f"Contributions to {target}: {seconds:.2f} s, {ratio:.1f} times a forecast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds cases/.")
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    arguments = parser.parse_args()
    for sequence in case_entries(arguments.data / "cases" / "dualpol", arguments.split):
        every_part(opened := nowcast.open_case(sequence.path))
        speed(opened)
    extremes_on_radar(arguments.data / "cases" / "radar", arguments.split)
