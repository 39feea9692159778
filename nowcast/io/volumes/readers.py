"""One reader for every polar format, so that a sequence or a mosaic may mix them."""

from nowcast.io.reader import Reader
from nowcast.io.volumes.cinrad import swan
from nowcast.io.volumes.formats import find_format
from nowcast.io.volumes.sequence import read_volumes

READERS = (
    Reader("radar volume", lambda path, head: find_format(path, head) is not None, read_volumes),
    swan.READER,
)
