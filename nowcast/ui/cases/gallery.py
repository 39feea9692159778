"""The gallery: the cases folder, the embedded cases, and real ones to download."""

from pathlib import Path

import streamlit as st

from nowcast.errors import InputError
from nowcast.figures import thumbnails
from nowcast.settings import cases_dir
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.ui import references, state
from nowcast.ui.cases import source
from nowcast.ui.cases.cards import Card, CardGrids
from nowcast.ui.cases.downloads import show_real_cases

_PAGE_SIZE = 12


def show_gallery(grids: CardGrids) -> None:
    if folder := cases_dir():
        with state.plain_errors():
            _folder_cases(grids, folder)
    st.markdown("**Simulated cases**")
    cards = [
        Card(
            name,
            case.title,
            thumbnails.embedded_subject(name),
            badge="Simulated",
            caption=case.summary,
            is_open=name == state.case_reference(),
        )
        for name, case in EMBEDDED.items()
    ]
    if clicked := grids.show("embedded", cards):
        state.choose_reference(clicked.name)
        source.show_loop()
    show_real_cases(grids)
    if folder is None:
        st.caption("Start with `nowcast --cases FOLDER`, and your own cases join this gallery.")


def _folder_cases(grids: CardGrids, folder: Path) -> None:
    from nowcast.io.folders import gallery_paths

    paths = {_name(path, folder): path for path in filter(_may_read, gallery_paths(folder))}
    heading, search, pager = st.columns([3, 3, 3], vertical_alignment="center")
    heading.markdown(
        f"**{state.escape(folder.name)}** · {len(paths)} case{'s' * (len(paths) != 1)}"
    )
    names = list(paths)
    if len(names) > _PAGE_SIZE:
        text = search.text_input(
            "Search", placeholder="Search by name", key="case_search", label_visibility="collapsed"
        )
        names = [n for n in names if all(word in n.lower() for word in text.lower().split())]
    if len(names) > _PAGE_SIZE:
        with pager:
            page = st.pagination(
                -(-len(names) // _PAGE_SIZE), key=f"case_page_{len(names)}", max_visible_pages=5
            )
        names = names[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    if not names:
        st.caption("No case matches." if paths else "This folder holds no cases yet.")
    cards = [_card(name, paths[name]) for name in names]
    if clicked := grids.show("folder", cards):
        chosen = source.Source([paths[clicked.name.removeprefix("folder:")]])
        source.attempt(chosen)
        if chosen.error or source.is_large(state.current_case()):
            source.show_view(source.FILES)
        source.show_loop()


def _may_read(path: Path) -> bool:
    """An index or a link may lead out of the folder, where a shared server shows nothing."""
    try:
        references.allowed_path(path)
    except InputError:
        return False
    return True


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else str(path)


def _card(name: str, path: Path) -> Card:
    reference = f"folder:{name}"
    is_open = reference == state.case_reference().partition("|{")[0]
    title = references.reference_title(reference)
    return Card(reference, title, thumbnails.file_subject(path), is_open=is_open)
