"""A witness on loopback, written from c2sp.org/tlog-witness. It imports nothing of the product."""

import time
from base64 import b64decode, b64encode
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey


def _secret(name):
    return Ed25519PrivateKey.from_private_bytes(sha256(name.encode()).digest())


def _public(name):
    return b"\4" + _secret(name).public_key().public_bytes_raw()


def _id(name):
    return sha256(name.encode() + b"\n" + _public(name)).digest()[:4]


def key_line(name):
    """The key of the witness of this name. Its secret follows from the name."""
    return f"{name}+{_id(name).hex()}+{b64encode(_public(name)).decode()}"


def cosign(name, text, seconds):
    """The signature line for a checkpoint's text."""
    signature = _secret(name).sign(f"cosignature/v1\ntime {seconds}\n{text}".encode())
    return f"— {name} {b64encode(_id(name) + seconds.to_bytes(8) + signature).decode()}\n"


def extends(old_size, old_root, size, root, proof):
    """The check of a consistency proof in RFC 9162, section 2.1.4.2."""
    if old_size in (0, size):
        return not proof
    if not proof:
        return False
    path = [old_root, *proof] if old_size.bit_count() == 1 else proof
    first, second = old_size - 1, size - 1
    while first & 1:
        first, second = first >> 1, second >> 1
    old = new = path[0]
    for node in path[1:]:
        if second == 0:
            return False
        if first & 1 or first == second:
            old, new = sha256(b"\1" + node + old).digest(), sha256(b"\1" + node + new).digest()
            while first and not first & 1:
                first, second = first >> 1, second >> 1
        else:
            new = sha256(b"\1" + new + node).digest()
        first, second = first >> 1, second >> 1
    return (old, new, second) == (old_root, root, 0)


class Witness:
    def __init__(self, name):
        self.name, self.key, self.url = name, key_line(name), None
        self.trusted, self.latest, self.statuses = {}, {}, []
        self.instead = None
        """A function of the handler, which answers in the witness's place."""

    def trust(self, public_key):
        origin, id, key = public_key.split("+", 2)
        self.trusted[origin] = bytes.fromhex(id), b64decode(key)[1:]

    def add_checkpoint(self, body):
        head, text, signatures = body.split("\n\n")
        old, *proof = head.split("\n")
        origin, size, root = text.split("\n")
        old, size, root = int(old.removeprefix("old ")), int(size), b64decode(root)
        if origin not in self.trusted:
            return 404, "unknown log\n"
        if not self._is_signed(origin, text + "\n", signatures):
            return 403, "no trusted signature\n"
        if old > size or len(proof) > 63:
            return 400, "bad request\n"
        held, held_root = self.latest.get(origin, (0, b""))
        if old != held or (old == size and root != held_root):
            return 409, f"{held}\n"
        if not extends(held, held_root, size, root, [b64decode(each) for each in proof]):
            return 422, "bad proof\n"
        self.latest[origin] = size, root
        return 200, cosign(self.name, text + "\n", int(time.time()))

    def _is_signed(self, origin, text, signatures):
        id, key = self.trusted[origin]
        for line in signatures.splitlines():
            _, name, encoded = line.split(" ")
            if (name, (raw := b64decode(encoded))[:4]) == (origin, id):
                with suppress(InvalidSignature):
                    Ed25519PublicKey.from_public_bytes(key).verify(raw[4:], text.encode())
                    return True
        return False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        witness = self.server.witness
        self.body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with suppress(OSError):
            (witness.instead or _Handler.as_the_spec_says)(self)

    def as_the_spec_says(self):
        is_known = self.path == "/add-checkpoint"
        self.reply(*(self.server.witness.add_checkpoint(self.body) if is_known else (404, "")))

    def reply(self, status, text, **headers):
        self.server.witness.statuses.append(status)
        self.send_response(status)
        kind = "text/x.tlog.size" if status == 409 else "text/plain"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The tests' output stays clean."""


@contextmanager
def running(name="witness.test/w1", tls=None):
    witness = Witness(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.witness = witness
        witness.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield witness
        finally:
            server.shutdown()
            thread.join()
