"""Skill of the squall-line verdict: python benchmarks/squall_verdict.py $DATA [--test]

Without --test, only the validation split is read: that is where the verdict was chosen.
squall_labels.csv holds validation scans, model-labelled from pictures before any detector existed.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import MINUTE, as_utc, read_frames, step_minutes
from nowcast.geo.grid import Grid, make_case
from nowcast.io.folders import case_entries
from nowcast.io.opening import open_case
from nowcast.squall.detect import detect_squall_lines
from nowcast.squall.examples import shuffled
from nowcast.squall.geometry import THRESHOLD_DBZ
from nowcast.squall.scans import Analysis
from nowcast.squall.verdict import ON_PROBABILITY, Detector, runs_of
from nowcast.verification.bootstrap import interval
from nowcast.verification.contingency import categorical_scores, count_events

SHARES = {"rule": 0, "1/4 network": 0.25, "blend": 0.5, "3/4 network": 0.75, "network": 1}
NAMED = ("arso-20260821-1230", "mrms-undated-wave017t1", "cma-20180723", "fmi-20170509")
TYPHOONS = ("cma-soudelor2015", "cma-ampil2018", "cma-lekima2019")


def verdicts(frames: Sequence[np.ndarray]) -> pd.DataFrame:
    """Each scan judged alone, by each mix of rule and network."""
    detector = Detector.named()
    evidence = [detector.examine(frame) for frame in frames]
    said = {
        name: [
            replace(detector, network_share=share).probability(e) >= ON_PROBABILITY
            for e in evidence
        ]
        for name, share in SHARES.items()
    }
    raw = [e.network_probability >= ON_PROBABILITY for e in evidence]
    return pd.DataFrame(said | {"network, band or not": raw})


def score_of(name: str, counts: np.ndarray) -> np.ndarray:
    return categorical_scores(counts, [name])[name]


def print_scores(said: pd.DataFrame, seen: np.ndarray, events: np.ndarray) -> None:
    print(f"{len(seen)} scans, {seen.sum()} lines, {len(set(events))} events; 95 % over events")
    for name, answers in said.items():
        flags = answers.to_numpy(bool)
        counts = np.array(
            [count_events(flags[events == e], seen[events == e]) for e in np.unique(events)]
        )
        parts = []
        for score in ("csi", "ets"):
            found = interval(partial(score_of, score), counts)
            parts.append(f"{score} {found.estimate:.2f} ({found.low:.2f} to {found.high:.2f})")
        rest = categorical_scores(counts.sum(0), ("pod", "far", "bias"))
        print(f"  {name:<22}", *parts, *(f"{k} {v:.2f}" for k, v in rest.items()), counts.sum(0))


def as_blob(frame: np.ndarray) -> np.ndarray:
    """The same pixels as one round storm, strongest in the middle."""
    side = int(np.ceil(np.sqrt(frame.size)))
    distance = np.hypot(*(np.indices((side, side)) - side / 2))
    blob = np.zeros(side * side, np.float32)
    blob[distance.argsort(None)[: frame.size]] = np.sort(np.nan_to_num(frame), None)[::-1]
    return blob.reshape(side, side)


def print_shortcuts(lines: Sequence[np.ndarray]) -> None:
    rng = np.random.default_rng(0)
    remade = {"round blob": map(as_blob, lines), "shuffled": (shuffled(f, rng) for f in lines)}
    for name, frames in remade.items():
        print(
            f"Of {len(lines)} lines as a {name}, called a line:",
            verdicts(list(frames)).sum().to_dict(),
        )


def validation(data: Path) -> None:
    labels = pd.read_csv(Path(__file__).with_name("squall_labels.csv")).query("label != 'unsure'")
    entries = {entry.path.stem: entry for entry in case_entries(data / "cases/radar", "validation")}
    frames: list[np.ndarray] = []
    steady, timelines = [], []
    for name, rows in labels.groupby("case", sort=False):
        case = open_case(entries[str(name)].path)
        scans = case.indexes["time"].get_indexer([as_utc(t) for t in rows["time"]], "nearest")
        frames += map(Analysis(case).resample, read_frames(case, scans))
        timelines.append(detect_squall_lines(case))
        steady += list(timelines[-1]["is_squall_line"].values[scans])
    seen = (labels["label"] == "line").to_numpy()
    events = np.array([entries[name].event for name in labels["case"]])
    print_scores(verdicts(frames).assign(**{"verdict in time": steady}), seen, events)
    print_shortcuts([frame for frame, is_line in zip(frames, seen, strict=True) if is_line])
    print_steadiness(timelines)


def print_steadiness(timelines: Sequence[xr.Dataset]) -> None:
    changes, delays, spells = {"rule": 0, "probability": 0, "verdict": 0}, [], []
    for timeline in timelines:
        times, verdict = timeline["time"].values, timeline["is_squall_line"].values
        high = timeline["probability"].values >= ON_PROBABILITY
        for name, flags in zip(
            changes, (timeline["rule_is_line"].values, high, verdict), strict=True
        ):
            changes[name] += int(np.diff(flags).sum())
        for first, last in runs_of(verdict):
            if first > 0:
                delays.append((times[first] - times[runs_of(high[: first + 1])[-1][0]]) / MINUTE)
            if first > 0 and last < len(times) - 1:
                spells.append((times[last + 1] - times[first]) / MINUTE)
    print("Changes of answer:", changes, "Shortest whole spell:", min(spells, default=np.nan))
    print(
        f"Delay at {len(delays)} onsets: median {np.median(delays):.0f}, most {max(delays):.0f} min"
    )


def storm_modes(data: Path) -> None:
    images = xr.open_dataset(data / "truth/svrimg_storm_mode.nc")
    grid = Grid.centred((images.sizes["y"], images.sizes["x"]), images.attrs["pixel_km"])
    cases = [
        make_case({"DBZH": image[None]}, ["2000-01-01"], grid) for image in images["DBZH"].values
    ]
    frames = [Analysis(case).resample(read_frames(case)[0]) for case in cases]
    seen, area = images["is_qlcs"].values == 1, (images["DBZH"].values >= THRESHOLD_DBZ).sum((1, 2))
    cut = max(
        area, key=lambda least: (seen & (area >= least)).sum() / (seen | (area >= least)).sum()
    )
    said = verdicts(frames)[["blend", "rule", "network", "network, band or not"]]
    said = said.assign(**{"always yes": True, "area, cut chosen here": area >= cut})
    print_scores(said, seen, images["event_group"].values)
    print("Called a line:", said["blend"].groupby(images["label"].values).agg(["sum", "size"]).T)
    print_shortcuts([frame for frame, is_line in zip(frames, seen, strict=True) if is_line])


def named_cases(data: Path) -> None:
    paths = [
        entry.path
        for entry in case_entries(data / "cases/radar")
        if entry.path.name.startswith(NAMED) or entry.event in TYPHOONS
    ]
    for path in [*paths, *(data / "native/nexrad_level2").glob("KHTX20080411*")]:
        case = open_case(path)
        timeline = detect_squall_lines(case)
        verdict, step = timeline["is_squall_line"].values, step_minutes(case) or 0
        longest = max(((last - first + 1) * step for first, last in runs_of(verdict)), default=0)
        print(
            f"{path.name:<36} line in {verdict.sum()} of {len(verdict)} scans, {longest:.0f} min "
            f"on end; highest probability {timeline['probability'].max():.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/, native/ and truth/")
    parser.add_argument("--test", action="store_true", help="score the storm images and test cases")
    arguments = parser.parse_args()
    for part in (storm_modes, named_cases) if arguments.test else (validation,):
        part(arguments.data)


if __name__ == "__main__":
    main()
