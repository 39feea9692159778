"""The player's source, for the app and for a page that works without it."""

import base64
import json
import re
from functools import cache

from nowcast.figures.loop import Loop
from nowcast.figures.loop_encoding import encode_loop
from nowcast.settings import ASSETS_DIR

PLAYER_DIR = ASSETS_DIR / "player"


@cache
def player_script(entry: str) -> str:
    """A module of assets/player joined with all that it imports, so nothing is fetched."""
    sources: dict[str, str] = {}

    def include(name: str) -> None:
        text = (PLAYER_DIR / name).read_text(encoding="utf-8")
        imports = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
        for imported in imports.findall(text):
            if imported not in sources:
                include(imported)
        sources[name] = imports.sub("", text)

    include(entry)
    return "\n".join(sources.values())


@cache
def player_style() -> str:
    return (PLAYER_DIR / "player.css").read_text(encoding="utf-8")


def loop_html(loop: Loop, megabytes: float = 12, name: str = "loop") -> str:
    """A fragment of HTML that plays the loop offline. Its text is 4/3 of `megabytes` at most.

    The page's own scripts can move it with `window.nowcastLoops[name].seek(isoTime)`.
    """
    data = base64.b64encode(encode_loop(loop, megabytes)).decode()
    settings = json.dumps({"name": name, "style": player_style()}).replace("<", "\\u003c")
    host = f"nowcast-loop-{name.encode().hex()}"
    return (
        f'<div id="{host}"></div>\n<script type="module">\n{player_script("standalone.js")}\n'
        f'mountLoop(document.getElementById("{host}"), {settings}, "{data}");\n</script>\n'
    )
