"""A TCP relay that puts a server a round trip away, and counts its connections and bytes.

It adds delay only: no loss, no slow start and no limit on bandwidth.
"""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

HOST = "127.0.0.1"
CHUNK_BYTES = 1 << 20


class Relay:
    def __init__(self, server_port: int, round_trip_seconds: float) -> None:
        self.server_port = server_port
        self.round_trip_seconds = round_trip_seconds
        self.port = 0
        self.open_connections = 0
        self.peak_connections = 0
        self.bytes_from_server = 0

    async def serve(self, near_in: asyncio.StreamReader, near_out: asyncio.StreamWriter) -> None:
        self.open_connections += 1
        self.peak_connections = max(self.peak_connections, self.open_connections)
        try:
            with closing(near_out):
                # TCP's own handshake.
                await asyncio.sleep(self.round_trip_seconds)
                far_in, far_out = await asyncio.open_connection(HOST, self.server_port)
                with closing(far_out):
                    both_ways = self.carry(near_in, far_out), self.carry(far_in, near_out)
                    _, from_server = await asyncio.gather(*both_ways)
                    self.bytes_from_server += from_server
        finally:
            self.open_connections -= 1

    async def carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> int:
        """Gives the bytes that it took."""
        clock = asyncio.get_running_loop().time
        # Each chunk with its time of arrival. An empty one ends the stream.
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def take() -> int:
            taken = 0
            with suppress(OSError):
                while chunk := await source.read(CHUNK_BYTES):
                    in_flight.put_nowait((clock() + self.round_trip_seconds / 2, chunk))
                    taken += len(chunk)
                    # A receiver that stops reading must hold the sender back.
                    await sink.drain()
            in_flight.put_nowait((clock() + self.round_trip_seconds / 2, b""))
            return taken

        async def deliver() -> None:
            with closing(sink):
                while True:
                    arrival, chunk = await in_flight.get()
                    await asyncio.sleep(arrival - clock())
                    if not chunk or sink.is_closing():
                        return
                    sink.write(chunk)

        taken, _ = await asyncio.gather(take(), deliver())
        return taken


@contextmanager
def relay(server_port: int, round_trip_seconds: float) -> Iterator[Relay]:
    """Its clients must have gone by the time it is left."""
    state = Relay(server_port, round_trip_seconds)

    async def finish() -> None:
        server.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    with closing(asyncio.new_event_loop()) as loop:
        server = loop.run_until_complete(asyncio.start_server(state.serve, HOST, 0, backlog=2048))
        state.port = server.sockets[0].getsockname()[1]
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield state
        finally:
            asyncio.run_coroutine_threadsafe(finish(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
