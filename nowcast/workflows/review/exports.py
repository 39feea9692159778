"""Making the file that a suffix stands for."""

from pathlib import Path

from nowcast.errors import InputError
from nowcast.io.saving import case_bytes
from nowcast.storage import atomic_path
from nowcast.workflows.review import document, pictures
from nowcast.workflows.review.content import Review
from nowcast.workflows.review.formats import FORECAST_SUFFIXES, checked_suffix


def export(
    review: Review, suffix: str, sheet: str | None = None, at_minutes: float | None = None
) -> bytes:
    """A file's content. A .png or .pdf is the contact `sheet`, or else map panels at one lead.

    A .nc or .tif holds the first model's forecast.
    """
    if suffix in FORECAST_SUFFIXES:
        if not review.models:
            raise InputError("A forecast needs at least 2 scans; this case has 1.")
        return case_bytes(review.run(review.models[0]), suffix)
    if suffix == ".html":
        return document.review_html(review).encode(errors="replace")
    if suffix in (".gif", ".mp4"):
        return pictures.movie(review, suffix)
    if sheet is None:
        return pictures.map_panels(review, suffix, at_minutes)
    return (pictures.lead_sheet if sheet == "leads" else pictures.scan_sheet)(review, suffix)


def save_review(
    review: Review, path: Path, sheet: str | None = None, at_minutes: float | None = None
) -> None:
    content = export(review, checked_suffix(path, sheet), sheet, at_minutes)
    with atomic_path(path) as draft:
        draft.write_bytes(content)
