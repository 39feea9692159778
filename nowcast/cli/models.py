"""`nowcast models`."""

import dataclasses
from typing import Annotated, Any

import typer

from nowcast.cli.options import AsJson, print_json
from nowcast.errors import InputError


def models(
    name: Annotated[str | None, typer.Argument(help="Print this model's cards.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the models, or print one's card."""
    rows = _rows()
    if name:
        rows = [row for row in rows if row["name"].casefold() == name.casefold()]
        if not rows:
            raise InputError(f"There is no model '{name}'; `nowcast models` lists them.")
    if as_json:
        print_json(rows)
    elif name:
        for row in rows:
            _print_card(row)
    else:
        _print_table(rows)


def _rows() -> list[dict[str, Any]]:
    from nowcast.forecasting.cards import all_cards
    from nowcast.forecasting.registry import DEFAULT_MODEL, list_models
    from nowcast.forecasting.tasks import TASKS

    nowcasts = [
        (dataclasses.asdict(model.card) if model.card else {})
        | {"name": model.name, "task": kind, "title": model.title, "summary": model.summary}
        | {"version": model.version, "default": model.name == DEFAULT_MODEL}
        for kind in TASKS
        for model in list_models(kind)
    ]
    return nowcasts + [dataclasses.asdict(card) for card in all_cards() if card.task not in TASKS]


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("Task", Column("Name", no_wrap=True), "What it is", box=None)
    for row in rows:
        table.add_row(
            row["task"], row["name"] + " (default)" * row.get("default", False), row["summary"]
        )
    Console(markup=False).print(table)


def _print_card(row: dict[str, Any]) -> None:
    shown = row | {"training_events": [event["event"] for event in row.get("training_events", [])]}
    for key, value in shown.items():
        if value and key != "curve":
            text = "; ".join(map(str, value)) if isinstance(value, list) else value
            typer.echo(f"{key.replace('_', ' ')}: {text}")
    typer.echo()
