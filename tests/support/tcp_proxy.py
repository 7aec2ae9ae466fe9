"""A proxy between the driver and the fake NAO. It can stall, or ask for a password."""

import select
import socket
import ssl
import struct
import subprocess
import threading
from contextlib import suppress

_HEADER = struct.Struct(
    "<4sIIHBBIII"
)  # Of a qi message; the third is its size, the fifth its type.
_ERROR = 3


def tls_context(folder):
    """qi's own server can load no certificate, so TLS ends at the proxy."""
    pem = folder / "robot.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=nao -days 1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


def _text(text):
    return struct.pack("<I", len(text.encode())) + text.encode()


class TcpProxy:
    def __init__(self, url, tls=None, password=None):
        self._port, self._tls, self._password = int(url.rpartition(":")[2]), tls, password
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self.url = f"{'tcps' if tls else 'tcp'}://127.0.0.1:{self.port}"
        self.logins = []
        self.flowing = threading.Event()  # While it is clear, bytes wait, as in a TCP buffer.
        self.flowing.set()
        self._sockets = [self._server]
        self._spawn(self._accept)

    def _spawn(self, job, *arguments):
        def run():
            with suppress(OSError, struct.error):
                job(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def _accept(self):
        while True:
            self._spawn(self._admit, self._server.accept()[0])

    def _admit(self, client):
        client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
        self._sockets.append(client)
        with client.makefile("rb") as stream:
            header = list(_HEADER.unpack(first := stream.read(_HEADER.size)))
            self.logins.append(login := stream.read(header[2]))
        token = _text("auth_token") + _text("m") + _text("s") + _text(self._password or "")
        if self._password and token not in login:
            refusal = _text("s") + _text("Authentication failed")
            header[2], header[4] = len(refusal), _ERROR
            client.sendall(_HEADER.pack(*header) + refusal)
            client.close()
            return
        self._sockets.append(robot := socket.create_connection(("127.0.0.1", self._port)))
        for end in (client, robot):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        robot.sendall(first + login)
        other = {client: robot, robot: client}
        with client, robot:
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if not (data := end.recv(2**16)):
                        return
                    self.flowing.wait()
                    other[end].sendall(data)

    def close(self):
        self.flowing.set()
        for end in self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self._server.close()
