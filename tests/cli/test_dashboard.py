import os

import pytest
import typer
from streamlit.web import cli
from typer.testing import CliRunner

from nowcast.cli.dashboard import dashboard
from nowcast.errors import InputError
from nowcast.settings import APP_DIR, cases_dir


@pytest.fixture
def launch(monkeypatch):
    """Runs the command as far as Streamlit's door, and returns what it would be told."""
    told = []
    monkeypatch.setattr(cli, "main", lambda arguments, **_: told.extend(arguments))
    monkeypatch.setattr(os, "environ", os.environ.copy())
    app = typer.Typer()
    app.callback(invoke_without_command=True)(dashboard)

    def run(*flags):
        CliRunner().invoke(app, flags, catch_exceptions=False)
        return told

    return run


def test_by_default_only_this_machine_is_served(launch):
    assert launch() == ["run", str(APP_DIR / "app.py"), "--server.address=127.0.0.1"]


def test_flags_reach_the_server(launch, tmp_path):
    told = launch("--cases", str(tmp_path), "--port", "9000", "--no-browser")
    assert {"--server.port=9000", "--server.headless=true"} <= set(told)
    assert cases_dir() == tmp_path.resolve()


@pytest.mark.parametrize("flag", ["--cases", "--borders"])
def test_a_missing_folder_or_file_is_named_before_the_server_starts(launch, tmp_path, flag):
    with pytest.raises(InputError, match="absent"):
        launch(flag, str(tmp_path / "absent"))
