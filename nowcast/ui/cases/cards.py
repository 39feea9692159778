"""A grid of clickable thumbnails. Cards appear at once, and missing pictures follow."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nowcast.figures.thumbnails import Subject, Thumbnail
from nowcast.ui import state


@dataclass(frozen=True)
class Card:
    name: str
    title: str
    subject: Subject
    badge: str = ""
    caption: str = ""  # in place of the thumbnail's own
    is_open: bool = False


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


class CardGrids:
    """All the grids of one run of the page; `finish` is its last step."""

    def __init__(self) -> None:
        self._waiting: list[tuple[DeltaGenerator, Card]] = []

    def show(self, key: str, cards: Sequence[Card]) -> Card | None:
        """Returns the card that was just clicked."""
        clicked = None
        grid = st.container(key=f"cards-{key}")
        for number, card in enumerate(cards):
            with grid.container(key=f"card-{key}-{number}"):
                slot, thumbnail = st.empty(), card.subject.cached()
                slot.html(_html(card, thumbnail))
                if thumbnail is None:
                    self._waiting.append((slot, card))
                if st.button(f"Open {state.escape(card.title)}", key=f"choose-{card.name}"):
                    clicked = card
        return clicked

    def finish(self) -> None:
        for slot, card in self._waiting:
            slot.html(_html(card, card.subject.render()))


def _html(card: Card, thumbnail: Thumbnail | None) -> str:
    picture = (
        f'<img alt="" src="{data_uri(thumbnail.png)}">'
        if thumbnail
        else '<div class="waiting"></div>'
    )
    badge = f'<span class="badge">{escape(card.badge)}</span>' if card.badge else ""
    caption = card.caption or (thumbnail.caption if thumbnail else "")
    return (
        f'<div class="case-card{" open" * card.is_open}">{picture}{badge}'
        f"<b>{escape(card.title)}</b><small>{escape(caption)}</small></div>"
    )
