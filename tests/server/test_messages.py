"""A reply is read however a proxy frames it, and half of one is never taken for the whole."""

from io import BufferedReader, BytesIO

import pytest

from reddog_ledger.remote.messages import read_reply

SIZED = b"HTTP/1.1 200 OK\r\nReddog-Shape: Receipt\r\nContent-Length: 5\r\n\r\nhello"
CHUNKED = (
    b"HTTP/1.1 200\r\nreddog-shape:Receipt\r\nTransfer-Encoding: Chunked\r\n\r\n"
    b"2;note\r\nhe\r\n3\r\nllo\r\n0\r\nTrailer: yes\r\n\r\n"
)


def stream(sent):
    return BufferedReader(BytesIO(sent))


@pytest.mark.parametrize("sent", [SIZED, CHUNKED, b"HTTP/1.1 103 Early Hints\r\n\r\n" + SIZED])
def test_a_reply_ends_where_the_next_begins(sent):
    both = stream(sent * 2)
    for status, headers, body, is_last in read_reply(both), read_reply(both):
        assert (status, headers["reddog-shape"], body, is_last) == (200, "Receipt", b"hello", False)


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 200 OK",
        b"HTTP/1.0 200 OK\r\nContent-Length: 5",
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: Close",
    ],
)
def test_a_connection_that_will_close_is_not_used_again(head):
    assert read_reply(stream(head + b"\r\n\r\nhello"))[2:] == (b"hello", True)


def test_what_is_cut_short_or_is_not_http_is_no_reply():
    cut = [whole[:end] for whole in (SIZED, CHUNKED) for end in range(len(whole))]
    wrong = [SIZED.replace(b": 5", b": %d" % length) for length in (-1, 10**15)]
    for sent in *cut, *wrong, b"SSH-2.0\r\n", b"HTTP/1.1 200 OK\r\n" + b"a: b\r\n" * 101 + b"\r\n":
        with pytest.raises(ValueError):  # noqa: PT011
            read_reply(stream(sent))
