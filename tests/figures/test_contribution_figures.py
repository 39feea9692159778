import numpy as np

from nowcast import contributions
from nowcast.dualpol.causal.forecast import causal_model
from nowcast.figures import contribution_charts as charts
from nowcast.figures import contribution_maps as maps
from nowcast.figures.colours import NO_DATA_CODE, colourise
from tests.dualpol_samples import evolving_case, typical_case


def test_clear_air_is_not_drawn_as_missing_zdr():
    case = typical_case(frames=1)
    case["DBZH"][..., :4] = case["ZDR"][..., :4] = np.nan
    zh, zdr, _ = maps.moment_panels(case, case["time"].values[0], [1000])
    assert np.array_equal(zdr.scale.encode(zdr.field) == NO_DATA_CODE, np.isnan(zh.field))
    assert np.array_equal(colourise(zdr.field, zdr.scale)[..., 3] == 0, zh.field == 0)


def test_every_share_is_on_one_scale_that_is_centred_on_zero():
    case = typical_case(noise=0.4)
    parts = contributions(case, model="blend", scans=2)
    panels = [*maps.variable_panels(case, parts)[1:], *maps.height_panels(case, parts)[1:]]
    (scale,) = {panel.scale for panel in [maps.result_panels(parts)[-1], *panels]}
    assert scale.levels[0] == -scale.levels[-1] and scale.units == "mm/h"
    assert panels[0].captions == ["Estimated · 12:05 UTC", "Estimated · 12:10 UTC"]


def test_a_nowcasts_loop_has_no_frame_without_its_maps():
    case = evolving_case(4)
    parts = contributions(case, "nowcast", issue_time=case["time"].values[9])
    assert np.array_equal(maps.variable_panels(case, parts)[0].field["time"], parts["time"][:4])
    assert maps.variable_panels(case, contributions(case, "nowcast"))[0].field.dims == ("y", "x")


def test_the_graph_draws_the_planted_link():
    figure = charts.causal_graph(causal_model(evolving_case(4)))
    assert any("ZDR, 3 km → ZH, 1 km" in (trace.hovertext or "") for trace in figure.data)
