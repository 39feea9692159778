"""How much of each real volume's composite the clutter and spoke tests keep.

python benchmarks/screening.py $DATA
"""

import argparse
from pathlib import Path
from unittest import mock

import nowcast

SAMPLES = {
    "Typhoon, CINRAD SA": "cinrad_sa/*",
    "Squall line, NEXRAD": "nexrad_level2/KHTX*",
    "Convection, NEXRAD dual polarisation": "nexrad_level2/KLBB*",
    "Strong cells, CINRAD SC": "cinrad_sc/*",
    "Convection among mountains, CINRAD CC": "cinrad_cc/*",
    "Convection, one X-band sweep": "gamic/*",
    "Clear-air echo at night, ODIM": "odim/*",
    "Clutter and almost no rain, Rainbow": "rainbow/*",
}
THRESHOLDS_DBZ = (5, 20, 35)


def pixel_counts(paths: list[Path]) -> list[int]:
    composite = nowcast.open_case(paths)["composite_reflectivity"]
    return [int((composite >= threshold).sum()) for threshold in THRESHOLDS_DBZ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds native/")
    native = parser.parse_args().data / "native"
    print("| Scan |", " | ".join(f"≥ {threshold} dBZ" for threshold in THRESHOLDS_DBZ), "|")
    print("|---|---|---|---|")
    for title, pattern in SAMPLES.items():
        paths = list(native.glob(pattern))
        with mock.patch("nowcast.io.volumes.gridding.screened", list):
            before = pixel_counts(paths)
        pairs = zip(pixel_counts(paths), before, strict=True)
        print(f"| {title} |", " | ".join(f"{kept:,} of {all_:,}" for kept, all_ in pairs), "|")


if __name__ == "__main__":
    main()
