"""A Dask cluster, a provider's server, and a relay that records what is sent to the cluster."""

import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from support.cluster import Cluster
from support.provider_server import ProviderServer


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), {"OPENAI_API_KEY": "sk-test-of-the-workers"}) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.grow_to(2)
    return shared_cluster


@pytest.fixture
def server(monkeypatch, own_home):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-of-the-writer")
    with ProviderServer() as provider:
        yield provider


class Relay(socketserver.ThreadingTCPServer):
    """A TCP relay between citewiki and the test's scheduler, which records all that citewiki sends."""

    daemon_threads = True

    def __init__(self, scheduler_port):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"tcp://127.0.0.1:{self.server_address[1]}"
        self._scheduler_port = scheduler_port
        self._recordings = []
        self._client_sockets = []

    @property
    def sent(self):
        return b"".join(self._recordings)

    def finish_request(self, client_socket, _):
        with socket.create_connection(("127.0.0.1", self._scheduler_port)) as scheduler_socket:
            recording = bytearray()
            self._client_sockets.append(client_socket)
            self._recordings.append(recording)
            reply_arguments = (scheduler_socket, client_socket, bytearray())
            threading.Thread(target=self._forward, args=reply_arguments, daemon=True).start()
            self._forward(client_socket, scheduler_socket, recording)

    def cut(self):
        """Close every connection, and accept no more."""
        self.shutdown()
        self.server_close()
        for client_socket in self._client_sockets:
            with suppress(OSError):
                client_socket.shutdown(socket.SHUT_RDWR)

    def _forward(self, source, target, recording):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                recording += data
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(cluster):
    relay = Relay(int(cluster.address.rpartition(":")[2]))
    threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
    yield relay
    relay.cut()
