"""Installed outside the checkout, the package brings its app, its maps and its weights."""

import json
import os
import subprocess
import sys

import pytest

from nowcast.settings import APP_DIR

OPEN_THE_APP = """
from streamlit.testing.v1 import AppTest
from nowcast.settings import APP_DIR
app = AppTest.from_file(str(APP_DIR / "app.py"), default_timeout=200).run()
assert app.get("bidi_component") and not app.exception and not app.error
assert (APP_DIR / ".streamlit" / "config.toml").is_file()
print(APP_DIR)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works(source, tmp_path):
    def run(*command, **variables):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, APP_DIR)
        (package,) = tmp_path.glob("*.whl")
    elif (APP_DIR / ".git").exists():
        package = f"git+{APP_DIR.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, package)
    said = run(site / "bin" / "nowcast", "forecast", "typhoon", "--json", PYTHONPATH=str(site))
    assert len(json.loads(said)["leads"]) == 10
    assert run(sys.executable, "-c", OPEN_THE_APP, PYTHONPATH=str(site)).startswith(str(site))
