"""Reading an encoded loop back, as the player does."""

import json
import struct
import zlib
from itertools import pairwise

import numpy as np


class Decoded:
    def __init__(self, blob):
        (length,) = struct.unpack_from("<I", blob)
        self.header = json.loads(blob[4 : 4 + length])
        edges = 4 + length + np.cumsum([0, *self.header["streams"]])
        self.streams = [blob[start:stop] for start, stop in pairwise(edges)]
        assert edges[-1] == len(blob)
        self.panels = self.header["panels"]
        self.titles = [panel["title"] for panel in self.panels]
        self.times = np.array(self.header["times"], "datetime64[ms]").astype("datetime64[ns]")

    @classmethod
    def shown_on(cls, app):
        """The first loop on an AppTest's page."""
        return cls(app.get("bidi_component")[0].proto.bytes.split(b"\n", 1)[1])

    def values(self, panel, index):
        frame = self.panels[panel]["frames"][index]
        levels = np.full(256, np.nan)
        known = self.header["scales"][frame["scale"]]["levels"]
        levels[: len(known)] = known
        codes = np.frombuffer(zlib.decompress(self.streams[frame["stream"]]), np.uint8)
        return levels[codes].reshape(-(-self.header["map"]["rows"] // self.header["factor"]), -1)
