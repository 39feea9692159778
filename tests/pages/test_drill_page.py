import re

import numpy as np
import pytest

from nowcast.workflows.drill import store
from tests.drills import band_case, band_values, columns, hail, saved_exercise
from tests.loops import Decoded
from tests.samples import satellite_case

MODELS = {"models": "extrapolation"}


def started(app, name="Ana"):
    app.text_input(key="trainee_name").set_value(name)
    return app.button(key="start_drill").click().run()


def sent(app):
    """Every element of the page, as the browser gets it, less the attempt's random name."""
    assert not app.exception
    parts = [str(node.proto) for node in app.main if not hasattr(node, "children")]
    return [re.sub(r"\$\$ID-\w+-resume-\w+", "", part) for part in parts]


def test_until_the_debrief_the_page_is_the_same_whatever_comes_later(open_page):
    """Scores, axis limits, pictures and forecasts included: two futures, one past."""
    pages = []
    for future in (0, 70):
        values = band_values()
        values[6:] = future
        case = band_case(values, title=f"Day of {future}", assumptions=f"Outage {future}")
        reports = hail(("2024-06-01T12:20", "early"), ("2024-06-01T12:26", f"late {future}"))
        exercise = saved_exercise(case, reports=reports, debrief_points=(f"It was {future}",))
        app = open_page("drill", drill=exercise.name, **MODELS)
        shown = [[part.replace(exercise.name, "") for part in sent(app) if "deferred" not in part]]
        started(app)
        for _ in range(2):
            shown.append(sent(app.button(key="next_scan").click().run()))
        assert Decoded.shown_on(app).titles == ["Observed", "Extrapolation"]
        assert "Storm reports" in str(Decoded.shown_on(app).header["shapes"])
        pages.append((shown, sent(app.button(key="next_scan").click().run())))
    (past, revealed), (same_past, other) = pages
    assert past == same_past
    assert revealed != other


@pytest.mark.parametrize("place", [(8.55, 47.38), None])
def test_any_radar_case_can_be_practised_on(open_page, place):
    app = open_page("drill", band_case(place=place), **MODELS)
    started(app.button(key="practise").click().run(), "*Ana*")
    app.button(key="end_drill").click().run()
    assert not app.exception
    assert app.subheader[0].value.startswith(r"Debrief of \*Ana\*")
    by_area = app.dataframe[0].value.set_index("who")
    assert list(by_area.index) == ["You", "Extrapolation", "Warn everything"]
    assert by_area["area_pod"].tolist()[::2] == [0, 1]
    assert any("by area alone" in caption.value for caption in app.caption) == (place is None)


def test_a_dry_case_has_a_debrief(open_page):
    exercise = saved_exercise(band_case(np.zeros((5, 64, 64), np.float32)), 1, 4)
    app = started(open_page("drill", drill=exercise.name, **MODELS))
    app.button(key="end_drill").click().run()
    assert not app.exception and "reached no new place" in app.info[0].value


def test_an_instructor_writes_a_drill_and_sees_the_class(open_page):
    app = open_page("drill", band_case(title="The great hail"))
    app.get("button_group")[0].set_value("Write a drill").run()
    app.text_area[1].set_value("One\n\nTwo")
    app.multiselect(key="drill_thresholds").set_value([50])
    app.button(key="save_drill").click().run()
    ((name, drill),) = store.visible_drills(None).items()
    assert (drill.thresholds_dbz, drill.debrief_points) == ((50,), ("One", "Two"))
    assert "hail" not in drill.title and app.code[0].value.endswith(f"?drill={name}")

    exercise = store.load(name)
    token = store.begin(exercise, "<b>Ben</b>", "visitor").token
    store.change(name, token, lambda now: now.warned(exercise, columns(0, 63), 50, 60))
    store.change(name, token, lambda now: now.ended(exercise))
    assert not app.run().dataframe
    row = app.toggle(key="drill_results").set_value(True).run().dataframe[0].value.iloc[0]
    assert (row["name"], row["status"], row["area_pod"]) == ("<b>Ben</b>", "finished", 1)


def test_what_cannot_be_a_drill_is_said_in_a_sentence(open_page):
    assert "no such drill" in open_page("drill", drill="unknown").error[0].value
    assert "needs a radar case" in open_page("drill", satellite_case()).info[0].value
    one_scan = open_page("drill", band_case(band_values(1))).button(key="practise").click().run()
    assert "at least three scans" in one_scan.error[0].value
    nameless = started(open_page("drill", drill=saved_exercise().name), "  ")
    assert "Enter a name" in nameless.error[0].value
