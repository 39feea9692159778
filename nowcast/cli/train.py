"""`nowcast train`."""

import math
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from nowcast.cli.options import AsJson, Model, print_json

_DEFAULT_MINUTES = 10.0
_FINE_TUNING_RATE, _FROM_SCRATCH_RATE = 3e-4, 3e-3


def train(
    folder: Annotated[Path, typer.Argument(help="A folder of cases, with or without index.csv.")],
    model: Model = None,
    name: Annotated[str | None, typer.Option(help="The new model's. Default: my-MODEL.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A folder that also gets the model's files.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Of training. Default: 10.")] = None,
    steps: Annotated[int | None, typer.Option(help="Stop after this many steps.")] = None,
    provider: Annotated[str | None, typer.Option(help="Use this provider's cases only.")] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from random weights.")
    ] = False,
    rate: Annotated[float | None, typer.Option(help="Peak learning rate.")] = None,
    batch: Annotated[int, typer.Option(help="Windows a step, in each process.")] = 8,
    crop: Annotated[int, typer.Option(help="A window's side in pixels.")] = 160,
    validations: Annotated[int, typer.Option(min=1, help="How often to validate.")] = 5,
    validation_windows: Annotated[int, typer.Option(min=4, help="Windows in each.")] = 256,
    seed: Annotated[int, typer.Option(min=0, help="Of the windows and the first weights.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Fine-tune or train a network on your own cases. Run it again to resume after a kill."""
    from rich.console import Console
    from rich.progress import Progress

    from nowcast.training.checkpoint import Outcome
    from nowcast.training.loop import Plan
    from nowcast.workflows import train as workflow

    if rate is None:
        untrained = from_scratch or model == workflow.SQUALL_NETWORK
        rate = _FROM_SCRATCH_RATE if untrained else _FINE_TUNING_RATE
    if minutes is None and steps is None:
        minutes = _DEFAULT_MINUTES
    plan = Plan(steps, minutes, rate, validations=validations, seed=seed)
    job = workflow.Job(
        folder, plan, model, name, provider, from_scratch, batch, crop, validation_windows
    )
    # The card travels with the weights, so it names no folder of this computer.
    words = ["FOLDER" if Path(word) in (folder, out) else word for word in sys.argv[1:]]
    with Progress(console=Console(stderr=True), disable=os.environ.get("RANK", "0") != "0") as bar:
        task = bar.add_task("Reading the cases", total=1)

        def show(share: float, outcome: Outcome) -> None:
            text = f"Step {outcome.steps}, best validation loss {outcome.best['loss']:.4f}"
            bar.update(task, completed=share, description=text)

        result = workflow.train(job, shlex.join(["nowcast", *words]), show)
    if result is None:
        return
    weights = workflow.export(result, out) if out else result.weights
    card = result.card
    if as_json:
        print_json(
            {"name": card.name, "weights": weights, "improved": result.improved, **card.skill}
        )
        return
    before, after = card.curve[0]["loss"], min(point.get("loss", math.inf) for point in card.curve)
    if result.improved:
        typer.echo(f"Loss on the held-out events fell from {before} to {after}.")
    else:
        typer.echo(
            f"Loss on the held-out events didn't fall under {before}: kept the starting weights."
        )
    typer.echo(f"Saved {weights}\nUse it with --model {card.name}, or choose it in the app.")
