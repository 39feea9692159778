"""Fit the shipped calibrations on the numeric validation cases of a folder.

python tools/calibrate.py $DATA/cases/radar MODEL ...
"""

import sys
from pathlib import Path

from nowcast import open_case, settings
from nowcast.forecasting.registry import get_model
from nowcast.training.calibrating import fit_calibration
from nowcast.training.events import split_by_event


def main(folder: Path, names: list[str]) -> None:
    _, validation = split_by_event(folder)
    for name in names:
        model = get_model(name, "radar")
        calibration = fit_calibration(model, (open_case(entry.path) for entry in validation))
        calibration.save(settings.ASSETS_DIR / "calibration" / model.calibration.name)
        print(name, "at the tenth step:", calibration.raw_dbz[9].round(1), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
