"""A small folder of cases to score."""

from nowcast import save_case
from tests.samples import radar_case

# file: (event, provider, picture-derived, step in minutes)
CASES = {
    "a1.nc": ("a", "North", 0, 5),
    "a2.nc": ("a", "North", 0, 5),
    "b.nc": ("b", "North", 0, 5),
    "c.nc": ("c", "South (a service)", 0, 10),
    "d.nc": ("d", "South (a service)", 1, 6),
}


def write_season(folder):
    rows = ["file,split,event_group,provider,picture_derived"]
    for seed, (name, (event, provider, picture, step)) in enumerate(CASES.items()):
        save_case(radar_case(22, (48, 48), step, velocity=(0.8, 0.4), seed=seed), folder / name)
        rows.append(f"{name},test,{event},{provider},{picture}")
    (folder / "index.csv").write_text("\n".join(rows))
    return folder
