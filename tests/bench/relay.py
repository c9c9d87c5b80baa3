"""A loopback relay that makes a local server seem distant."""
import asyncio
import contextlib
import threading


class Listener:
    """A loopback server on a thread of its own, which gives each connection to `_serve`."""

    def __init__(self, tls=None):
        self.connections = 0
        self._tls = tls
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._serving = set()

    def __enter__(self):
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=256, ssl=self._tls))
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"https://127.0.0.1:{self.port}"
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._drain(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _drain(self):
        self._server.close()
        await asyncio.gather(*self._serving)

    async def _accept(self, source, sink):
        self.connections += 1
        self._serving.add(asyncio.current_task())
        await self._serve(source, sink)


class DelayRelay(Listener):
    """Holds each direction back by half a round trip.

    The kernel completes the TCP handshake at once, so a new connection's first bytes wait one
    more round trip. Bandwidth is not limited.
    """

    def __init__(self, port, round_trip):
        super().__init__()
        self._server_port, self._round_trip = port, round_trip

    async def _serve(self, from_client, to_client):
        connected = self._loop.time() + self._round_trip
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
        await asyncio.gather(self._carry(from_client, to_server, connected),
                             self._carry(from_server, to_client, 0))

    async def _carry(self, source, sink, not_before):
        in_flight = asyncio.Queue()

        async def send():
            with contextlib.suppress(ConnectionError):
                while data := await source.read(1 << 16):
                    sent = max(self._loop.time(), not_before)
                    in_flight.put_nowait((sent + self._round_trip / 2, data))
            in_flight.put_nowait(None)

        async def deliver():
            with contextlib.suppress(ConnectionError), contextlib.closing(sink):
                while packet := await in_flight.get():
                    arrival, data = packet
                    await asyncio.sleep(arrival - self._loop.time())
                    sink.write(data)
                    await sink.drain()

        await asyncio.gather(send(), deliver())
