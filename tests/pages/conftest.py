import pytest
from streamlit.testing.v1 import AppTest

from nowcast.settings import APP_DIR


@pytest.fixture
def open_page():
    """Run a page as a link to it would. `case` is a reference, or a dataset as if uploaded."""

    def run(name, case=None, **query):
        app = AppTest.from_file(str(APP_DIR / "app.py"), default_timeout=300)
        if case is not None and not isinstance(case, str):
            app.session_state["uploaded_cases"] = {"upload:test": case}
            case = "upload:test"
        app.query_params.update(query if case is None else {"case": case, **query})
        app.switch_page(f"pages/{name}.py").run()
        assert not app.exception, app.exception[0]
        return app

    return run
