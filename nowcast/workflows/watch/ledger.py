"""What a watcher has done and has yet to do, so that it can be killed at any moment."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nowcast.errors import InputError
from nowcast.storage import read_json, write_json
from nowcast.workflows.watch.inbox import Entry

FORMAT_VERSION = 1


@dataclass
class Record:
    """One scan. `counts` check earlier forecasts on it: (model, threshold, outcome) by step."""

    step_minutes: float | None = None
    refusals: dict[str, str] = field(default_factory=dict)  # why a model made no forecast from it
    valid_times: list[int] = field(default_factory=list)  # of its forecasts, if they can be scored
    counts: dict[str, list[list[list[int]]]] = field(default_factory=dict)


@dataclass
class Ledger:
    """Times are nanoseconds since 1970. `settings` identifies all that the results depend on."""

    settings: str
    kind: str = ""
    files: dict[str, Entry] = field(default_factory=dict)
    scans: dict[int, Record] = field(default_factory=dict)
    to_forecast: set[int] = field(default_factory=set)  # files' times
    to_score: set[int] = field(default_factory=set)  # scans' times

    @classmethod
    def load(cls, path: Path, settings: str) -> "Ledger":
        """An empty one unless that on disk is sound and has these settings: all can be redone."""
        with suppress(InputError, KeyError, TypeError, ValueError, AttributeError):
            stored = read_json(path, version=FORMAT_VERSION)
            if stored["settings"] == settings:
                return cls(
                    settings,
                    stored["kind"],
                    {name: Entry(**entry) for name, entry in stored["files"].items()},
                    {int(time): Record(**record) for time, record in stored["scans"].items()},
                    set(stored["to_forecast"]),
                    set(stored["to_score"]),
                )
        return cls(settings)

    def save(self, path: Path) -> None:
        content = {
            "settings": self.settings,
            "kind": self.kind,
            "files": {name: vars(entry) for name, entry in self.files.items()},
            "scans": {str(time): vars(record) for time, record in self.scans.items()},
            "to_forecast": sorted(self.to_forecast),
            "to_score": sorted(self.to_score),
        }
        write_json(path, content, version=FORMAT_VERSION)
