"""Whatever answers at a witness's address, sending ends soon and keeps nothing false."""

import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.service.witnesses.witness import cosign, running


def text_in(handler):
    return handler.body.split("\n\n")[1] + "\n"


def of_a_longer_text(handler):
    note = handler.body.split("\n\n", 1)[1]
    handler.reply(200, "\n" + cosign(handler.server.witness.name, note, 5))


def endless(handler):
    handler.reply(200, "")
    while True:
        handler.wfile.write(b"x" * 10_000)


def trickling(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n")
    while True:
        handler.wfile.write(b"x")
        time.sleep(0.02)


ANSWERS = {
    "another key": (lambda h: h.reply(200, cosign("w2", text_in(h), 5)), "no sound cosignature"),
    "another text": (of_a_longer_text, "no sound cosignature"),
    "a page": (lambda h: h.reply(200, "<b>\x1b[2J"), "no sound cosignature"),
    "a redirect": (lambda h: h.reply(307, "", Location="/add-checkpoint"), "redirect"),
    "a conflict for ever": (lambda h: h.reply(409, "1\n"), "not this log's"),
    "not HTTP": (lambda h: h.wfile.write(b"\xff\x00\n"), "not HTTP"),
    "nothing": (lambda h: None, "hung up"),
    "endless": (endless, "over 65,536 bytes"),
    "trickling": (trickling, "no answer within"),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_bad_answer_is_named(ledger, witness, monkeypatch, name):
    if name == "trickling":
        monkeypatch.setattr("reddog_ledger.service.witnesses.PATIENCE", 0.2)
    witness.instead, words = ANSWERS[name]
    sent = ledger.send_checkpoint()
    assert (sent.ok, sent.witnesses[0].size) == (False, None)
    assert words in sent.witnesses[0].warning
    assert len(witness.statuses) <= 1 + (name == "a conflict for ever")


def test_https_needs_a_certificate_that_this_machine_trusts(empty, tmp_path, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem := self_signed(tmp_path / "witness.pem"))
    with running(tls=tls) as witness:
        witness.trust(empty.info().public_key)
        empty.add_witness(witness.url, key=witness.key)
        assert "certificate is not trusted" in empty.send_checkpoint().witnesses[0].warning
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert empty.send_checkpoint().ok


def self_signed(path):
    key, now, day = Ed25519PrivateKey.generate(), datetime.now(UTC), timedelta(days=1)
    name, pem = x509.Name.from_rfc4514_string("CN=witness"), serialization.Encoding.PEM
    here = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(here, critical=False).sign(key, None)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path
