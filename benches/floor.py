"""Feeds and drains floor.rs, to find what it costs to copy a byte between two sockets."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

from certificate import Certificate
from distance import HOST
from rig import KIB, Process

# As in floor.rs.
BUFFER_BYTES = 256 * KIB
# A backlog of small events would be copied too quickly to measure.
BUFFERS = 2048
PATIENCE_SECONDS = 60


def accept(listener: socket.socket, certificate: Certificate | None) -> socket.socket:
    listener.settimeout(PATIENCE_SECONDS)
    connection, _ = listener.accept()
    if not certificate:
        return connection
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate.file, certificate.key_file)
    # The floor would leave them unread, and so reset the connection as it ends.
    context.num_tickets = 0
    return context.wrap_socket(connection, server_side=True)


def feed(listener: socket.socket, certificate: Certificate | None) -> None:
    buffer = bytes(BUFFER_BYTES)
    with accept(listener, certificate) as connection:
        for _ in range(BUFFERS):
            connection.sendall(buffer)


def drain(listener: socket.socket, certificate: Certificate | None) -> int:
    buffer = bytearray(BUFFER_BYTES)
    with accept(listener, certificate) as connection:
        return sum(iter(lambda: connection.recv_into(buffer), 0))


def cpu_seconds_per_byte(program: str, certificate: Certificate | None) -> float:
    with (
        socket.create_server((HOST, 0)) as source,
        socket.create_server((HOST, 0)) as sink,
        ThreadPoolExecutor() as threads,
    ):
        threads.submit(feed, source, certificate)
        drained = threads.submit(drain, sink, certificate)
        addresses = [f"{HOST}:{listener.getsockname()[1]}" for listener in (source, sink)]
        trusted = [certificate.file] if certificate else []
        with Process([program, *addresses, str(BUFFERS), *trusted]) as process:
            usage = process.wait()
    if drained.result() != BUFFERS * BUFFER_BYTES:
        raise RuntimeError(f"the floor copied only {drained.result()} bytes")
    return usage.cpu_seconds / drained.result()
