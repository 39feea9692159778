"""A folder in which a case's scans land, a file each."""

import os
import time

from nowcast.io.saving import save_case


def land(folder, case, *indices, name="scan-{:02d}.nc"):
    """The files are dated back, so that a watcher needn't wait for them to settle."""
    for index in indices:
        settled(save_case(case.isel(time=[index]), folder / name.format(index)))


def settled(path):
    past = time.time_ns() - 5 * 10**9
    os.utime(path, ns=(past, past))
