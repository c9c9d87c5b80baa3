"""Things on loopback for the API server or the binary to talk to."""
import contextlib
import http.server
import json
import select
import socket
import socketserver
import ssl
import threading


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextlib.contextmanager
def dead_port(hang=False):
    """A port of ours that refuses connections or, with `hang`, takes them and says nothing."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if hang:
            held.listen()
        yield held.getsockname()[1]


@contextlib.contextmanager
def webhook(answer, key_pair=None):
    """Gives a URL that replies to each review with that review plus `answer(review)`."""
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps({**review, **answer(review)}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    if key_pair:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*key_pair)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server):
        yield f"{'https' if key_pair else 'http'}://127.0.0.1:{server.server_port}"


class Relay(socketserver.ThreadingTCPServer):
    """Passes TCP on to a port, counting connections and the bytes that come back.

    With `gather`, nothing passes until that many connections are open at once.
    """
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port, gather=1):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"https://127.0.0.1:{self.server_address[1]}"
        self.connections = self.bytes_received = 0
        self._port, self._gather = port, gather
        self._changed = threading.Condition()

    def finish_request(self, client, _address):
        with self._changed:
            self.connections += 1
            self._changed.notify_all()
            if not self._changed.wait_for(lambda: self.connections >= self._gather, 20):
                return
        with socket.create_connection(("127.0.0.1", self._port)) as server, \
                contextlib.suppress(ConnectionError):
            other = {client: server, server: client}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                with self._changed:
                    self.bytes_received += len(data) if source is server else 0
                other[source].sendall(data)
