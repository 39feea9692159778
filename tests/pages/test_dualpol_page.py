import pytest

from tests.dualpol_samples import evolving_case, typical_case

TABS = {
    "Contributions": "ZDR and KDP change",
    "By variable": "ZDR and KDP change",
    "By height": "ZDR and KDP change",
    "ZH, ZDR, KDP": "drop size",
    "Did it help?": "takes rain gauges",
    "Profiles": "A contribution is a change",
    "Rain estimators": "load gauges",
    "Causal graph": "ZH is driven by ZDR (3 km)",
    "Extremes": "cells",
}


def text_of(app):
    parts = [*app.markdown, *app.caption, *app.error]
    return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def test_it_opens_on_the_embedded_storms_map_and_no_statistics(open_page):
    app = open_page("dualpol")
    assert "Causal graph network: ZDR and KDP change the total" in text_of(app)
    assert "Simulated" in text_of(app) and "planted" in text_of(app)
    assert not app.dataframe and not app.get("plotly_chart")


@pytest.mark.parametrize(("tab", "said"), TABS.items())
def test_every_tab_answers(open_page, tab, said):
    app = open_page("dualpol", evolving_case(4, frames=12), tab=tab, rain_model="R(Z, ZDR)")
    assert not app.error and said in text_of(app)


def test_the_nowcast_is_checked_against_later_scans(open_page):
    app = open_page("dualpol", evolving_case(4, frames=12), tab="Did it help?")
    app.segmented_control(key="explain").set_value("nowcast").run()
    assert "They helped" in text_of(app)


def dry():
    case = typical_case(frames=6, shape=(40, 40))
    return case.assign(DBZH=0 * case["DBZH"]).drop_encoding()


def sparse():
    case = typical_case(frames=1, noise=0.3).isel(height=0, drop=True).drop_vars("KDP")
    return case.assign_attrs(band="")


@pytest.mark.parametrize("make", [dry, sparse])
@pytest.mark.parametrize("target", ["rain", "nowcast"])
def test_every_tab_copes_with_a_dry_case_and_with_one_bare_scan(open_page, make, target):
    app = open_page("dualpol", make())
    app.segmented_control(key="explain").set_value(target)
    for tab in [*TABS, "Nowcasts compared"]:
        app.session_state["tab"] = tab
        app.run()
        assert not app.exception, tab
        assert not [e.value for e in app.error if "scans in a row" not in e.value], tab
