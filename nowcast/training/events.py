"""Which cases train and which validate. An event is never on both sides."""

import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nowcast.case import event_of
from nowcast.errors import InputError
from nowcast.io.folders import CaseEntry, case_entries
from nowcast.io.opening import open_case

_VALIDATION_SHARE = 0.2


def split_by_event(
    folder: Path, provider: str | None = None
) -> tuple[list[CaseEntry], list[CaseEntry]]:
    """Training and validation cases, by the index's splits, or else a fifth of the events held out.

    Events of the `test` split are left alone. `provider` is any part of a provider's name.
    """
    entries = [_described(entry) for entry in case_entries(folder)]
    tested = {entry.event for entry in entries if entry.split == "test"}
    wanted = (provider or "").casefold()
    entries = [e for e in entries if e.event not in tested and wanted in e.provider.casefold()]
    events = sorted({e.event for e in entries}, key=lambda e: hashlib.sha256(e.encode()).digest())
    held_out = {entry.event for entry in entries if entry.split == "validation"}
    held_out = held_out or set(events[: max(1, round(_VALIDATION_SHARE * len(events)))])
    training = [entry for entry in entries if entry.event not in held_out]
    if not training:
        whose = f" from '{provider}'" if provider else ""
        raise InputError(
            f"Training needs one event to learn from and another to validate on; "
            f"{folder.name} has {len(events)} usable event(s){whose}."
        )
    validation = [entry for entry in entries if entry.event in held_out]
    return training, [entry for entry in validation if not entry.picture_derived] or validation


def _described(entry: CaseEntry) -> CaseEntry:
    """Where no index names the event, the case does."""
    if entry.event != entry.path.stem or entry.split:
        return entry
    with open_case(entry.path) as case:
        event = event_of(case) or entry.event
        provider, licence = (str(case.attrs.get(name, "")) for name in ("provider", "licence"))
    return dataclasses.replace(
        entry, event=event, provider=entry.provider or provider, licence=entry.licence or licence
    )


def bootstrap_draws(entries: Sequence[CaseEntry], seed: int) -> dict[str, int]:
    """Bagging: how often each event comes up in as many draws, with replacement."""
    events = sorted({entry.event for entry in entries})
    counts = np.random.default_rng(seed).multinomial(len(events), [1 / len(events)] * len(events))
    return dict(zip(events, counts.tolist(), strict=True))


def credits(entries: Sequence[CaseEntry]) -> list[dict[str, str]]:
    """The events as a card lists them."""
    return [
        {"event": entry.event, "provider": entry.provider, "terms": entry.licence or "unstated"}
        for entry in {entry.event: entry for entry in entries}.values()
    ]
