import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds cases/, native/ and truth/."""
    folder = os.environ.get("NOWCAST_TEST_DATA")
    if not folder:
        pytest.skip("NOWCAST_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def scratch_home(tmp_path_factory):
    """No test reads or writes the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOWCAST_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("NOWCAST_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.delenv("NOWCAST_CASES", raising=False)
        yield


@pytest.fixture(autouse=True)
def fresh_data_dir(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("NOWCAST_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(autouse=True)
def main_module_put_back(monkeypatch):
    """Streamlit's test runner leaves its script as __main__, which spawned workers would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
