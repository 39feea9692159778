"""Tallying a season's cases, in this process or on dask."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from nowcast.case import Kind, event_of, is_simulated, kind_of
from nowcast.errors import InputError
from nowcast.forecasting.registry import get_model
from nowcast.io.opening import open_case
from nowcast.verification.schedule import HEADLINE_STEPS, scoring_step_minutes
from nowcast.workflows.verify_case import Scoring, tally_case

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 15
_WORKER_GIB = 3

# Each model's tallies, or the sentence that says why the case or that model failed on it.
Outcome = Mapping[str, xr.Dataset | InputError] | InputError


@dataclass(frozen=True)
class Job:
    path: Path
    kind: Kind
    versions: Mapping[str, str]  # of the models still to be scored, by name
    scoring: Scoring
    reading: Mapping[str, Any]


def run_jobs(
    jobs: Sequence[Job], workers: int | None, scheduler: str | None
) -> Iterator[tuple[int, Outcome]]:
    """Each job's index and outcome, as it ends. `workers=None` is as many as the machine bears."""
    if not jobs:
        return
    if scheduler is None and (workers == 1 or len(jobs) == 1):
        yield from enumerate(map(_attempt, jobs))
        return
    from distributed import KilledWorker, as_completed

    with ExitStack() as stack:
        client = _client(stack, workers, scheduler, len(jobs))
        futures = {client.submit(_attempt, job, pure=False): at for at, job in enumerate(jobs)}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except KilledWorker:
                yield futures[future], InputError("Scoring it crashed or ran out of memory.")


def _client(stack: ExitStack, workers: int | None, scheduler: str | None, jobs: int) -> "Client":
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster
    from distributed.system import MEMORY_LIMIT

    if scheduler is not None:
        try:
            client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            stack.enter_context(client)
        except (OSError, ValueError) as error:
            raise InputError(f"No dask scheduler answers at {scheduler}.") from error
        return client
    bearable = max(1, min(CPU_COUNT, MEMORY_LIMIT // (_WORKER_GIB * 2**30)))
    cluster = LocalCluster(
        n_workers=min(workers or bearable, jobs),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.ERROR,
    )
    return stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))


def _attempt(job: Job) -> Outcome:
    import dask

    try:
        # A lazy case is read by the process that scores it, not handed back to the cluster.
        with dask.config.set(scheduler="synchronous"):
            return _tally(job)
    except InputError as error:
        return InputError(str(error))
    except Exception as error:  # whatever one case does, the others are still scored
        return InputError(f"Scoring it failed with {type(error).__name__}.")


def _tally(job: Job) -> Outcome:
    case = open_case(job.path, **job.reading)
    if kind_of(case) != job.kind:
        raise InputError(f"It is a {kind_of(case)} case in a {job.kind} season.")
    models = [get_model(name, job.kind) for name in job.versions]
    if {model.name: model.version for model in models} != job.versions:
        raise InputError("The worker's models are not the same version as this machine's.")
    scoring, step = job.scoring, scoring_step_minutes(case)
    if 0 < (scoring.lead_minutes or 0) <= HEADLINE_STEPS[job.kind] * step:
        scoring = replace(scoring, lead_minutes=None)  # the headline needs all of its steps
    tallies = tally_case(case, models, scoring)
    for model in models:
        if isinstance(found := tallies[model.name], xr.Dataset):
            found.attrs.update(
                step_minutes=step,
                simulated=int(is_simulated(case)),
                trained_on=int(model.was_trained_on(case)),
                event=event_of(case) or "",
                provider=str(case.attrs.get("provider", "")),
            )
    return tallies
