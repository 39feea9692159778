"""`nowcast fetch`: download a real case, or a period from an open archive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from nowcast.cli.convert import print_summary
from nowcast.cli.options import AsJson, Out, print_json, with_reading_options
from nowcast.errors import InputError

_SOURCE = "A gallery case, or nexrad, mrms, goes-east or goes-west. Without it, they are listed."


@with_reading_options
def fetch(
    source: Annotated[str | None, typer.Argument(help=_SOURCE)] = None,
    station: Annotated[str | None, typer.Option(help="The NEXRAD site, such as KTLX.")] = None,
    start: Annotated[str | None, typer.Option(help="UTC, as 2013-05-20T19:00.")] = None,
    end: Annotated[str | None, typer.Option(help="UTC, up to 24 hours later.")] = None,
    out: Out = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Download a real case of the gallery, or a period of NEXRAD, MRMS or GOES."""
    from nowcast.io.opening import open_case
    from nowcast.io.remote.archives import ARCHIVES, fetch_archive
    from nowcast.io.remote.gallery import GALLERY, fetch_gallery_case
    from nowcast.io.saving import save_case

    if source is None:
        _list_sources(as_json)
        return
    name = source.lower()
    if name not in GALLERY and name not in ARCHIVES:
        raise InputError(f"There is no '{source}'; choose {', '.join([*GALLERY, *ARCHIVES])}.")
    with _progress_bar(name) as progress:
        if name in GALLERY:
            path = fetch_gallery_case(name, progress, **reading)
        elif start and end:
            path = fetch_archive(name, start, end, station=station, progress=progress, **reading)
        else:
            raise InputError(f"{name} needs a period: give --start and --end, in UTC.")
    case = open_case(path)
    print_summary(case, save_case(case, out) if out else path, as_json)


def _list_sources(as_json: bool) -> None:
    from nowcast.io.remote.archives import ARCHIVES
    from nowcast.io.remote.gallery import GALLERY, download_megabytes

    titles = {name: f"{c.title} ({download_megabytes(name)} MB)" for name, c in GALLERY.items()}
    titles |= {name: f"{title}, from --start to --end" for name, title in ARCHIVES.items()}
    if as_json:
        print_json(titles)
    else:
        typer.echo("\n".join(f"{name:<16}{title}" for name, title in titles.items()))


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
