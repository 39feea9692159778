"""Five people at once on a shared server. A proxy's header makes it one; it stays on loopback."""

import pandas as pd
import pytest

import nowcast
from nowcast.verification.tables import by_lead
from nowcast.workflows.drill import debrief
from nowcast.workflows.drill.definition import Drill, Exercise, usual_period
from nowcast.workflows.drill.truth import truth_of
from tests.samples import radar_case

expect = pytest.importorskip("playwright.sync_api").expect

COUNTS = ["hits", "misses", "false_alarms", "correct_negatives"]
MODELS = ["steered", "extrapolation"]


def csi_of_warning_everything(case, name):
    exercise = Exercise(name, Drill(name, *usual_period(case)), case)
    return f"{debrief.baseline(truth_of(exercise, 45)).scores['area_csi']:.2f}"


def downloaded_counts(page):
    button = page.get_by_role("button", name="Scores by lead, CSV")
    expect(button).to_be_visible()
    expect(page.get_by_text("Forecasting and scoring")).to_have_count(0)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    with page.expect_download() as download:
        button.click()
    return pd.read_csv(download.value.path())[COUNTS]


def press(users, label, role="button"):
    for page in users.values():
        page.get_by_role(role, name=label).first.click()


def test_five_users_on_different_cases_each_get_their_own_answer(new_page, server, cases_folder):
    cases = {
        f"storm-{n}": radar_case(16, (48, 48), seed=n, velocity=(0.5 + 0.4 * n, 0.5))
        for n in (0, 1, 3, 4, 5)
    }
    baselines = {name: csi_of_warning_everything(case, name) for name, case in cases.items()}
    assert len(set(baselines.values())) == 5
    users = {}
    for name, case in cases.items():
        nowcast.save_case(case, cases_folder / f"{name}.nc")
        proxied = {"X-Forwarded-For": "192.0.2.1"}
        users[name] = new_page(1366, 560, reduced_motion="reduce", extra_http_headers=proxied)

    # Each step is begun by all five before any of them is waited for.
    for name, page in users.items():
        view = f"case=folder:{name}.nc&models={','.join(MODELS)}"
        page.goto(f"{server}/verification?{view}", wait_until="commit")
    right = {name: by_lead(nowcast.verify(case, MODELS))[COUNTS] for name, case in cases.items()}
    assert len({table.to_csv() for table in right.values()}) == 5
    for name, page in users.items():
        assert downloaded_counts(page).values.tolist() == right[name].values.tolist()

    press(users, "Drill", "link")
    press(users, "Practise on it")
    for page in users.values():
        page.get_by_label("Your name").fill("Li")
    for label in ("Start the drill", "End the drill", "Run to the end"):
        press(users, label)
    for name, page in users.items():
        expect(page.get_by_role("heading", name=f"Debrief of Li · {name}")).to_be_visible()
        expect(page.get_by_text("By area your CSI")).to_contain_text(
            f"everything {baselines[name]}"
        )
        page.get_by_role("button", name="All drills").click()
    for name, page in users.items():
        expect(page.locator(".st-key-cards-drills-1 .case-card b")).to_have_text([name])
