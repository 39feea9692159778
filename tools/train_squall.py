"""Train the squall-line network that ships: python tools/train_squall.py $DATA"""

import argparse
from pathlib import Path

from nowcast.forecasting.cards import model_path
from nowcast.io.folders import case_entries
from nowcast.squall.training import train_classifier
from nowcast.training.checkpoint import Outcome
from nowcast.training.loop import Plan

PLAN = Plan(steps=2800, rate=2e-3, validations=8)


def report(share: float, outcome: Outcome) -> None:
    if outcome.curve[-1]["step"] == outcome.steps:
        print(f"{share:.0%}", outcome.curve[-1], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/radar")
    folder = parser.parse_args().data / "cases" / "radar"
    training, validation = case_entries(folder, "train"), case_entries(folder, "validation")
    command = "python tools/train_squall.py $DATA"
    train_classifier(training, validation, PLAN, model_path("squall", "vgg"), command, report)


if __name__ == "__main__":
    main()
