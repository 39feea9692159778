"""A loop as a GIF or an MP4. Call within `drawing()`."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageColor

from nowcast.figures.colours import Scale
from nowcast.figures.local_time import time_text
from nowcast.figures.loop import Loop
from nowcast.figures.paper.maps import NO_DATA, on_white
from nowcast.figures.paper.page import Heading, Page
from nowcast.figures.paper.sheets import MapPanels

_DPI = 170
_BEAT_MS = 250
_ISSUE_BEATS, _LAST_BEATS = 3, 5  # the loop rests on these frames


def small_png(loop: Loop, heading: Heading, time: np.datetime64) -> bytes:
    """One frame in 256 colours, for a page that holds many."""
    page = MapPanels(loop, heading, for_print=False).show(time)
    image, buffer = _rendered(page), io.BytesIO()
    palette = _palette(image, loop.panels[0].scale)
    image.quantize(palette=palette, dither=Image.Dither.NONE).save(buffer, "PNG")
    return buffer.getvalue()


def gif_bytes(loop: Loop, heading: Heading, times: Sequence[np.datetime64]) -> bytes:
    """All frames share one palette, so nothing flickers."""
    frames, beats = zip(*_frames(loop, heading, times), strict=True)
    palette = _palette(frames[-1], loop.panels[0].scale)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    buffer, durations = io.BytesIO(), [count * _BEAT_MS for count in beats]
    duration = durations if rest else durations[0]  # Pillow takes no list for a still
    first.save(buffer, "GIF", append_images=rest, duration=duration, loop=0, optimize=False)
    return buffer.getvalue()


def mp4_bytes(loop: Loop, heading: Heading, times: Sequence[np.datetime64]) -> bytes:
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as movie:
        stream = movie.add_stream("h264", 1000 // _BEAT_MS, {"crf": "18", "preset": "veryfast"})
        stream.pix_fmt = "yuv420p"  # what slides and phones play; it needs even sides
        for number, (image, beats) in enumerate(_frames(loop, heading, times)):
            if number == 0:
                stream.width, stream.height = (side // 2 * 2 for side in image.size)
            even = image.crop((0, 0, stream.width, stream.height))
            for _ in range(beats):
                movie.mux(stream.encode(av.VideoFrame.from_image(even)))
        movie.mux(stream.encode())
    return buffer.getvalue()


def _frames(
    loop: Loop, heading: Heading, times: Sequence[np.datetime64]
) -> Iterator[tuple[Image.Image, int]]:
    """Each picture, and for how many beats it stays. The time leads the subtitle."""
    panels = MapPanels(loop, heading, for_print=False)
    for time in times:
        page = panels.show(time)
        clock = time_text(time, loop.time_zone)
        page.subtitle.set_text(" · ".join(filter(None, (clock, heading.subtitle))))
        beats = _LAST_BEATS if time == times[-1] else _ISSUE_BEATS if time == loop.issue_time else 1
        yield _rendered(page), beats


def _rendered(page: Page) -> Image.Image:
    page.figure.set_dpi(_DPI)
    page.canvas.draw()
    return Image.fromarray(np.asarray(page.canvas.buffer_rgba())).convert("RGB")


def _palette(image: Image.Image, scale: Scale) -> Image.Image:
    """The colour table exactly. Text and outlines blend with what they cross, and get the rest."""
    table = on_white(scale).tables[0].colours
    exact = [ImageColor.getrgb(colour)[:3] for colour in (*table, NO_DATA, "#ffffff")]
    blends = image.quantize(256 - len(exact), Image.Quantize.FASTOCTREE).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette([*np.ravel(exact).tolist(), *blends])
    return palette
