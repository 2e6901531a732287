"""The vectors of docs/protocol.md, against the library and against an independent Noise."""
import hashlib
import hmac
import struct
import subprocess

import pytest
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.x25519.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.extras.dh.dangerous.dh_nogen import NoGenDH
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.NK import NKHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState
from dissononce.processing.modifiers.psk import PSKPatternModifier

from harness import BUILD
from harness.vectors import documented, parse


@pytest.fixture(scope="module")
def vectors():
    return documented()


def derive(key, info):
    return hmac.digest(key, info + b"\x01", "sha256")


def static_pair(vectors):
    return X25519DH().generate_keypair(PrivateKey(derive(vectors["show_key"], b"dmxseal1 static")))


def noise(vectors, initiator):
    ephemeral = vectors["seeker_ephemeral" if initiator else "responder_ephemeral"]
    state = HandshakeState(SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()),
                           NoGenDH(X25519DH(), PrivateKey(ephemeral)))
    pair = static_pair(vectors)
    state.initialize(PSKPatternModifier(0).modify(NKHandshakePattern()), initiator,
                     vectors["init"][:-74] + vectors["offer"][12:20],
                     psks=(derive(vectors["device_key"], b"dmxseal1 psk"),),
                     **({"rs": pair.public} if initiator else {"s": pair}))
    assert state.protocol_name == "Noise_NKpsk0_25519_ChaChaPoly_SHA256"
    return state


def records(cipher, datagram, index):
    assert datagram[:8] == b"\xd5\x01\0\0" + index
    cipher.set_nonce(int.from_bytes(datagram[8:12], "big"))
    text = cipher.decrypt_with_ad(datagram[:16], datagram[16:])
    while text:
        kind, size = struct.unpack_from(">BH", text)
        yield kind, text[3:3 + size]
        text = text[3 + size:]


def test_the_library_sends_the_documented_bytes(vectors):
    printed = subprocess.run([BUILD / "tests" / "link_transcript"], check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    assert len(vectors) == 13
    assert parse(printed) == vectors


def test_keys_are_derived_as_documented(vectors):
    credential = vectors["credential"]
    assert credential == (b"\x01" + bytes(range(0xa0, 0xb0)) + b"\x05truss"
                          + struct.pack(">BBHH", 1, 2, 1, 4) + bytes([0, 1, 4, 32, 10, 0, 0, 7]))
    assert static_pair(vectors).public.data == vectors["show_public"]
    assert derive(vectors["show_key"], b"dmxseal1 device" + credential) == vectors["device_key"]
    assert hashlib.sha256(b"dmxseal1 device id" + credential).digest()[:8] == vectors["device_id"]


def test_messages_are_laid_out_as_documented(vectors):
    show = hashlib.sha256(b"dmxseal1 show id" + vectors["show_public"]).digest()[:8]
    seeker, responder = vectors["seek"][12:20], vectors["offer"][12:20]
    nonce, cookie = vectors["seek"][20:36], vectors["offer"][36:56]
    credential = struct.pack(">H", len(vectors["credential"])) + vectors["credential"]
    for name, kind, instance, body in [
            ("seek", 0xd1, seeker, credential), ("offer", 0xd2, responder, cookie),
            ("init", 0xd3, seeker, cookie + credential + vectors["init"][-74:-16]),
            ("accept", 0xd4, responder, vectors["accept"][-74:-16])]:
        message = bytes([kind, 1, name == "offer", 0]) + show + instance + nonce + body
        mac = hmac.digest(derive(vectors["device_key"], b"dmxseal1 mac"), message, "sha256")[:16]
        assert message + mac == vectors[name], name


def test_dissononce_reads_and_rewrites_both_sides_of_the_handshake(vectors):
    seeker, responder = noise(vectors, True), noise(vectors, False)
    terms = []
    for writer, reader, name in [(seeker, responder, "init"), (responder, seeker, "accept")]:
        payload, rewritten = bytearray(), bytearray()
        ciphers = reader.read_message(vectors[name][-74:-16], payload)
        writer.write_message(bytes(payload), rewritten)
        assert rewritten == vectors[name][-74:-16]
        terms.append(struct.unpack(">4s4sH", payload))
    assert [largest for _, _, largest in terms] == [1232, 1472]

    ping, info = records(ciphers[0], vectors["confirmation"], terms[1][0])
    assert ping == (16, vectors["confirmation"][12:16])
    assert info[0] == 18 and info[1].endswith(struct.pack(">BBHHBHH", 2, 1, 0, 32767, 2, 1, 63999))
    addresses = b"".join(bytes(10) + bytes([255, 255, 10, 0, 0, host]) + struct.pack(">H", 6454)
                         for host in (1, 7))
    assert list(records(ciphers[1], vectors["data"], terms[0][0])) == [(2, addresses + b"GO")]
