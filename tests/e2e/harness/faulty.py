"""A TLS front for the real server, which can spoil chosen answers as the real one never would."""
import collections
import contextlib
import dataclasses
import http.client
import select
import socket
import socketserver
import ssl
import struct
import threading

import h2.config
import h2.connection
import h2.errors
import h2.events
import h2.exceptions

from .loopback import serving

Request = collections.namedtuple("Request", "method path headers body")
JSON = {"content-type": "application/json"}
PASSED_ON = ("accept", "authorization", "content-type", "impersonate-user", "impersonate-group")


@dataclasses.dataclass
class Answer:
    """`body` is bytes, or an iterator of them. With no `status`, only the ending happens.

    Endings: end, stall, close, reset (of TCP) and, with HTTP/2, reset-stream, refuse-stream and
    goaway, which answers this request and none after it.
    """
    status: int | None = None
    body: object = b""
    headers: dict = dataclasses.field(default_factory=dict)
    ending: str = "end"

    def chunks(self):
        return iter([self.body] if isinstance(self.body, bytes) else self.body)


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def close_gently(connection):
    """Closing with input unread would be a reset, which may overtake what was sent."""
    socket.socket.shutdown(connection, socket.SHUT_WR)
    while socket.socket.recv(connection, 1 << 16):
        pass


def speak_http1(connection, answer_to):
    with connection.makefile("rb") as stream:
        while line := stream.readline():
            method, path, _ = line.decode().split()
            fields = (field.decode().split(":", 1) for field in iter(stream.readline, b"\r\n"))
            headers = {name.lower(): value.strip() for name, value in fields}
            body = stream.read(int(headers.get("content-length", 0)))
            answer = answer_to(Request(method, path, headers, body))
            if answer.status:
                head = {**answer.headers, "transfer-encoding": "chunked"}
                connection.sendall("".join([f"HTTP/1.1 {answer.status} -\r\n", *(
                    f"{name}: {value}\r\n" for name, value in head.items()), "\r\n"]).encode())
                for chunk in filter(None, answer.chunks()):
                    connection.sendall(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if answer.ending == "end":
                connection.sendall(b"0\r\n\r\n")
            elif answer.ending != "stall":
                return (close_gently if answer.ending == "close" else reset)(connection)


class Http2:
    def __init__(self, connection, answer_to):
        self._connection, self._answer_to = connection, answer_to
        self._h2 = h2.connection.H2Connection(h2.config.H2Configuration(
            client_side=False, header_encoding="utf-8", validate_inbound_headers=False,
            validate_outbound_headers=False))
        self._requests = {}
        self._sending = collections.deque()  # of (stream, unsent bytes, chunks, ending)

    def speak(self):
        self._h2.initiate_connection()
        while True:
            progress = self._send_some()
            self._connection.sendall(self._h2.data_to_send())
            if progress == "closed":
                return
            if progress and not select.select([self._connection], [], [], 0)[0]:
                continue
            if not (data := self._connection.recv(1 << 16)):
                return
            for event in self._h2.receive_data(data):
                self._take(event)

    def _take(self, event):
        if isinstance(event, h2.events.RequestReceived):
            self._requests[event.stream_id] = dict(event.headers), bytearray()
        elif isinstance(event, h2.events.DataReceived):
            self._requests[event.stream_id][1].extend(event.data)
            self._h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        elif isinstance(event, h2.events.StreamEnded):
            headers, body = self._requests.pop(event.stream_id)
            self._sending.append(self._respond(event.stream_id, Request(
                headers[":method"], headers[":path"], headers, bytes(body))))

    def _send_some(self):
        """Gives each stream a turn. False if all wait for the client."""
        progress = False
        for _ in range(len(self._sending)):
            response = self._sending.popleft()
            with contextlib.suppress(StopIteration, h2.exceptions.StreamClosedError):
                if (step := next(response)) == "closed":
                    return step
                progress |= step
                self._sending.append(response)
        return progress

    def _respond(self, stream, request):
        """Yields whether it could send, between the frames of a long body."""
        answer = self._answer_to(request)
        if answer.status:
            self._h2.send_headers(stream, {":status": str(answer.status), **answer.headers}.items())
            for count, chunk in enumerate(answer.chunks()):
                if count:
                    yield True
                while chunk:
                    if not (room := min(self._h2.local_flow_control_window(stream), 1 << 14)):
                        yield False
                    else:
                        self._h2.send_data(stream, chunk[:room])
                        chunk = chunk[room:]

        if answer.ending in ("end", "goaway"):
            self._h2.end_stream(stream)
        if answer.ending == "goaway":
            self._h2.close_connection(last_stream_id=stream)
        elif answer.ending == "reset-stream":
            self._h2.reset_stream(stream, h2.errors.ErrorCodes.INTERNAL_ERROR)
        elif answer.ending == "refuse-stream":
            self._h2.reset_stream(stream, h2.errors.ErrorCodes.REFUSED_STREAM)
        if answer.ending in ("goaway", "close", "reset"):
            self._connection.sendall(self._h2.data_to_send())
            (reset if answer.ending == "reset" else close_gently)(self._connection)
            yield "closed"


class Upstream:
    """The real server's answers. With `frozen` nothing changes, so each is fetched once."""

    def __init__(self, cluster, frozen=False):
        self.cluster, self.key_pair = cluster, cluster.authority.server()
        self._known = {} if frozen else None
        self._lock = threading.Lock()
        self._connection = http.client.HTTPSConnection(
            "127.0.0.1", cluster.port, timeout=60,
            context=ssl.create_default_context(cafile=cluster.authority.certificate))

    def __call__(self, request):
        headers = {name: request.headers[name] for name in PASSED_ON if name in request.headers}
        key = (request.method, request.path, request.body, *headers.items())
        with self._lock:
            known = {} if self._known is None else self._known
            if key not in known:
                self._connection.request(request.method, request.path, request.body, headers)
                reply = self._connection.getresponse()
                known[key] = Answer(reply.status, reply.read(),
                                    {"content-type": reply.getheader("content-type", "")})
            return known[key]


class Front(socketserver.ThreadingTCPServer):
    """Answers with `handle(request)`, and keeps `requests` and a count of `connections`."""
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, key_pair, handle, protocol):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"https://127.0.0.1:{self.server_address[1]}"
        self.requests, self.connections = [], 0
        self._handle, self._lock = handle, threading.Lock()
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*key_pair)
        self._tls.set_alpn_protocols([protocol])

    def _answer_to(self, request):
        with self._lock:
            self.requests.append(request)
            return self._handle(request)

    def finish_request(self, client, _address):
        with self._lock:
            self.connections += 1
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The client hangs up whenever it likes.
        with contextlib.suppress(OSError, h2.exceptions.ProtocolError), \
                self._tls.wrap_socket(client, server_side=True) as connection:
            if connection.selected_alpn_protocol() == "h2":
                Http2(connection, self._answer_to).speak()
            else:
                speak_http1(connection, self._answer_to)


def front(upstream, handle=None, protocol="h2"):
    """A running Front, with a certificate from the cluster's own authority."""
    return serving(Front(upstream.key_pair, handle or upstream, protocol))
