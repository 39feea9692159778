"""The Chinese font that ships with the app, so that exports don't depend on the machine's."""

import base64
import io

from nowcast.settings import ASSETS_DIR

CHINESE_FAMILY = "Nowcast Sans SC"
CHINESE_FONT = ASSETS_DIR / "fonts" / "NowcastSansSC.ttf"
_FIRST_CJK = "\u2e80"


def embedded_font_css(text: str) -> str:
    """A style rule that holds the glyphs of this text's Chinese characters; empty for none."""
    wanted = "".join(character for character in set(text) if character >= _FIRST_CJK)
    if not wanted:
        return ""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    subsetter, buffer = subset.Subsetter(), io.BytesIO()
    subsetter.populate(text=wanted)
    with TTFont(CHINESE_FONT) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(buffer)
    source = f"url(data:font/woff;base64,{base64.b64encode(buffer.getvalue()).decode()})"
    return f'@font-face {{ font-family: "{CHINESE_FAMILY}"; src: {source}; }}'
