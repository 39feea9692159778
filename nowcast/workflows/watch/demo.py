"""A feed to try the live desk on: the simulated squall line, landing a scan every few seconds."""

import tempfile
import time as clock
from collections.abc import Sequence
from pathlib import Path

from nowcast.io.saving import save_case
from nowcast.simulate.catalogue import DEFAULT_CASE, embedded_case
from nowcast.workflows.watch.watcher import Watch

SECONDS_A_SCAN = 8
_FIRST_SCAN, _SCANS_AT_START = 4, 7


class DemoFeed:
    """Its files are deleted with it."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="nowcast-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name) / DEFAULT_CASE
        self._next, self._landed_at = _FIRST_SCAN, 0.0
        for _ in range(_SCANS_AT_START):
            self._land()

    def watch(self, models: Sequence[str]) -> Watch:
        return Watch(self._folder, models, out=self._folder.with_name("-".join(models)))

    def advance(self) -> None:
        """Land the next scan, if one is due."""
        if clock.monotonic() - self._landed_at >= SECONDS_A_SCAN:
            self._land()

    def _land(self) -> None:
        case = embedded_case(DEFAULT_CASE)
        if self._next < case.sizes["time"]:
            save_case(case.isel(time=[self._next]), self._folder / f"{self._next:03d}.nc")
        self._next, self._landed_at = self._next + 1, clock.monotonic()
