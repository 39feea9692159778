"""A real server and a real browser. Any script error, or request beyond loopback, fails a test."""

import os
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

from nowcast.settings import APP_DIR

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_SECONDS = 90


@pytest.fixture(scope="session")
def cases_folder(tmp_path_factory):
    """The server's cases folder: save a case here and open it as ?case=folder:NAME."""
    return tmp_path_factory.mktemp("cases")


@pytest.fixture(scope="session")
def server(start_server, cases_folder):
    """The base URL of the app, started by its own command."""
    return start_server("nowcast", "--no-browser", "--cases", cases_folder, "--port")


@pytest.fixture(scope="session")
def start_server(browser, tmp_path_factory):
    """Runs a module whose last argument is a free port, and returns its base URL."""
    processes = []

    def start(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        home = tmp_path_factory.mktemp("server")
        command = [sys.executable, "-m", *map(str, arguments), str(port)]
        env = os.environ | {"NOWCAST_DATA_DIR": str(home / "data")}
        with (home / "log").open("w") as log:
            processes.append(
                subprocess.Popen(command, cwd=APP_DIR, env=env, stdout=log, stderr=log)
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not _listens(port):
            waiting = processes[-1].poll() is None and time.monotonic() < deadline
            assert waiting, (home / "log").read_text()
            time.sleep(0.1)
        return f"http://127.0.0.1:{port}"

    yield start
    for process in processes:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with api.sync_playwright() as playwright:
        names = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            pytest.skip("no Chromium; run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens a page for one more user, who shares nothing with the others."""
    contexts, faults = [], []

    def check_address(url):
        parts = urlsplit(url)
        if parts.scheme not in ("data", "blob", "file") and parts.hostname != "127.0.0.1":
            faults.append(f"a request left loopback: {url}")

    def make(width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("request", lambda request: check_address(request.url))
        page.on("websocket", lambda websocket: check_address(websocket.url))
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
