"""The little of HTTP/1.1 that a terminal needs: a POST, and its reply.

`http.client` reads headers with the parser for email, which costs more than all the rest of a
command at a terminal. What cannot be read raises `ValueError`.
"""

from io import BufferedReader
from typing import NamedTuple

_LONGEST_LINE, _MOST_HEADERS = 65_536, 100
_AT_ONCE = 1 << 20


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    """Their names are in lower case."""
    body: bytes
    is_last: bool
    """Whether the other end closes the connection after it."""


def request(path: str, headers: dict[str, str], body: bytes) -> bytes:
    headers = headers | {"Content-Type": "application/json", "Content-Length": str(len(body))}
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    return f"POST {path} HTTP/1.1\r\n{lines}\r\n".encode("ascii") + body


def read_reply(stream: BufferedReader) -> Reply:
    status = 100
    while status < 200:  # A proxy may send interim replies first.
        version, code, *_ = _line(stream).split(" ", 2)
        status, headers = int(code), _headers(stream)
    is_last = version != "HTTP/1.1" or "close" in headers.get("connection", "").lower()
    if "chunked" in headers.get("transfer-encoding", "").lower():
        return Reply(status, headers, _chunks(stream), is_last)
    if length := headers.get("content-length"):
        return Reply(status, headers, _exactly(stream, int(length)), is_last)
    return Reply(status, headers, b"" if status in (204, 304) else stream.read(), True)


def _headers(stream: BufferedReader) -> dict[str, str]:
    headers: dict[str, str] = {}
    for _ in range(_MOST_HEADERS):
        if not (line := _line(stream)):
            return headers
        name, _colon, value = line.partition(":")
        headers[name.lower()] = value.strip()
    raise ValueError("too many headers")


def _chunks(stream: BufferedReader) -> bytes:
    chunks = []
    while size := int(_line(stream).partition(";")[0], 16):
        chunks.append(_exactly(stream, size))
        _line(stream)
    _headers(stream)
    return b"".join(chunks)


def _line(stream: BufferedReader) -> str:
    if not (line := stream.readline(_LONGEST_LINE)).endswith(b"\n"):
        raise ValueError("a line has no end")
    return line.decode("latin-1").rstrip("\r\n")


def _exactly(stream: BufferedReader, size: int) -> bytes:
    """It takes memory for what arrives, and not for what is announced."""
    found = bytearray()
    while len(found) < size and (more := stream.read(min(size - len(found), _AT_ONCE))):
        found += more
    if len(found) != size:
        raise ValueError("the body was cut short")
    return bytes(found)
