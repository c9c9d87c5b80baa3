"""Stands for the API servers of a fleet, each of which has processors of its own."""
import contextlib
import json
import ssl
import struct

import hpack

from relay import Listener

PREFACE_BYTES = 24
DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM = ACK = 1
END_HEADERS = 4
MAX_CONCURRENT_STREAMS = 3
# What every HTTP/2 client takes: in one frame, and in one stream before it must be asked for more.
FRAME_BYTES, WINDOW_BYTES = 16384, 65535


def frame(kind, flags, stream, payload=b""):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


class ReplayServer(Listener):
    """Asks the real server once for each distinct request, and from then on repeats that answer.

    It speaks only as much HTTP/2 as libcurl needs here. A whole implementation in Python would
    cost as much for a request as the real server does.
    """

    def __init__(self, cluster, token):
        pair = cluster.authority.server()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pair.certificate, pair.key)
        tls.set_alpn_protocols(["h2"])
        super().__init__(tls)
        self._api, self._answers = cluster.client(token), {}

    async def _serve(self, source, sink):
        decoder, unanswered = hpack.Decoder(), {}
        # As the real server, it takes 100 requests at once.
        sink.write(frame(SETTINGS, 0, 0, struct.pack(">HI", MAX_CONCURRENT_STREAMS, 100))
                   + frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", 1 << 30)))
        with contextlib.suppress(EOFError, ConnectionError), contextlib.closing(sink):
            await source.readexactly(PREFACE_BYTES)
            while True:
                head, flags, stream = struct.unpack(">IBI", await source.readexactly(9))
                kind, payload = head & 0xff, await source.readexactly(head >> 8)
                if kind == SETTINGS and not flags & ACK:
                    sink.write(frame(SETTINGS, ACK, 0))
                elif kind == HEADERS:
                    unanswered[stream] = dict(decoder.decode(payload)), bytearray()
                elif kind == DATA:
                    unanswered[stream][1].extend(payload)
                if kind in (HEADERS, DATA) and flags & END_STREAM:
                    sink.write(self._answer(stream, *unanswered.pop(stream)))

    def _answer(self, stream, headers, body):
        request = headers[":method"], headers[":path"], headers["accept"], bytes(body)
        if request not in self._answers:
            self._answers[request] = self._ask(*request)
        head, content = self._answers[request]
        parts = [frame(DATA, 0, stream, content[start:start + FRAME_BYTES])
                 for start in range(0, len(content), FRAME_BYTES)]
        return b"".join([frame(HEADERS, END_HEADERS, stream, head), *parts,
                         frame(DATA, END_STREAM, stream)])

    def _ask(self, method, path, accept, body):
        status, content = self._api.request(method, path, json.loads(body) if body else None,
                                            {"Accept": accept})
        assert len(content) <= WINDOW_BYTES, f"the answer to {path} is too long to replay"
        # Never indexed, the same bytes suit every connection.
        head = [hpack.NeverIndexedHeaderTuple(":status", str(status)),
                hpack.NeverIndexedHeaderTuple("content-type", "application/json")]
        return hpack.Encoder().encode(head), content
