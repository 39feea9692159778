"""Build assets/fonts/NowcastSansSC.ttf: the common Chinese characters of Noto Sans CJK SC.

    python tools/build_font.py NotoSansCJK-Regular.ttc

The outlines are converted to TrueType's, which is what PDF files from matplotlib can embed.
"""

import argparse
from contextlib import suppress
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont

from nowcast.figures.fonts import CHINESE_FAMILY, CHINESE_FONT

# Encoding: its leading bytes. All of GB 2312, and Big5's frequent traditional characters.
_REPERTOIRE = {"gb2312": range(0xA1, 0xF8), "big5": range(0xA4, 0xC7)}
_PLACE_NAMES = "邨埗涌鲘硚浉垱氹磡"
_COPYRIGHT, _LICENCE = 0, 13  # numbers in a font's table of names


def characters() -> str:
    found = set(_PLACE_NAMES)
    for encoding, leads in _REPERTOIRE.items():
        for code in (bytes([lead, trail]) for lead in leads for trail in range(0x40, 0xFF)):
            with suppress(UnicodeDecodeError):
                found.add(code.decode(encoding))
    return "".join(sorted(found))


def as_truetype(font: TTFont) -> TTFont:
    outlines, glyphs = font.getGlyphSet(), {}
    for name in font.getGlyphOrder():
        pen = TTGlyphPen(None)
        outlines[name].draw(Cu2QuPen(pen, max_err=2, reverse_direction=True))
        glyphs[name] = pen.glyph()
    builder = FontBuilder(font["head"].unitsPerEm)
    builder.setupGlyphOrder(font.getGlyphOrder())
    builder.setupCharacterMap(font.getBestCmap())
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({n: (outlines[n].width, g.xMin) for n, g in glyphs.items()})
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable(
        {
            "familyName": CHINESE_FAMILY,
            "styleName": "Regular",
            "psName": CHINESE_FONT.stem,
            "copyright": font["name"].getDebugName(_COPYRIGHT),
            "licenseDescription": font["name"].getDebugName(_LICENCE),
        }
    )
    builder.setupOS2(sTypoAscender=880, sTypoDescender=-120, usWinAscent=880, usWinDescent=120)
    builder.font["OS/2"].fsType = 0  # may be embedded in documents
    builder.setupPost(keepGlyphNames=False)
    return builder.font


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path)
    fonts = TTCollection(parser.parse_args().collection).fonts
    font = next(font for font in fonts if font["name"].getDebugName(1) == "Noto Sans CJK SC")
    subsetter = subset.Subsetter(subset.Options(layout_features=[], notdef_outline=True))
    subsetter.populate(text=characters())
    subsetter.subset(font)
    as_truetype(font).save(CHINESE_FONT)
    print(f"{CHINESE_FONT.name}: {len(font.getBestCmap())} characters")


if __name__ == "__main__":
    main()
