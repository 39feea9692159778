"""A loopback stand-in for the gallery's host and the open buckets."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PAGE_SIZE = 2


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}  # "host/key": bytes
        self.requests = []  # (path, Range header)
        self.cut_after = None  # bytes of each answer
        self.honours_ranges = True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, wanted = urlsplit(self.path), self.headers.get("Range")
        name = url.path[1:]
        self.server.requests.append((name, wanted))
        if url.query:
            self.answer(200, self.listing(name, {k: v[0] for k, v in parse_qs(url.query).items()}))
        elif name not in self.server.files:
            self.answer(404, b"")
        elif wanted and self.server.honours_ranges:
            self.answer(206, self.server.files[name][int(wanted[6:-1]) :])
        else:
            self.answer(200, self.server.files[name])

    def listing(self, bucket, query):
        names = sorted(n for n in self.server.files if n.startswith(bucket + query["prefix"]))
        start = int(query.get("continuation-token", "+/0")[2:])
        text = '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
        for name in names[start : start + PAGE_SIZE]:
            key, size = name.removeprefix(bucket), len(self.server.files[name])
            text += f"<Contents><Key>{key}</Key><Size>{size}</Size></Contents>"
        if start + PAGE_SIZE < len(names):
            text += f"<NextContinuationToken>+/{start + PAGE_SIZE}</NextContinuationToken>"
        return f"{text}</ListBucketResult>".encode()

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut_after])

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, cache):
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NOWCAST_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NOWCAST_CACHE_DIR", str(cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            yield server
        finally:
            server.shutdown()


def mrms_key(minute):
    product = "MergedReflectivityQCComposite_00.50"
    name = f"MRMS_{product}_20210610-00{minute:02}38.grib2.gz"
    return f"noaa-mrms-pds.s3.amazonaws.com/CONUS/{product}/20210610/{name}"
