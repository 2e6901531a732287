"""Sig-Net and Pathway Secure DMX packets, made and checked without the library."""
import collections
import functools
import hashlib
import hmac
import struct

from .translator import PASSPHRASE

SIGNET_PORT = 5683
SYNC_GROUP, POLL_GROUP, NODE_GROUP = (f"239.254.255.{last}" for last in (250, 252, 253))
POLL, POLL_REPLY, LEVEL, PRIORITY, SYNC, UNIVERSE = 1, 2, 0x101, 0x102, 0x201, 0x203
TUID = bytes.fromhex("7ff100000001")

SigNet = collections.namedtuple("SigNet", "path tuid endpoint session sequence tlvs")


def level_group(universe):
    return f"239.254.0.{(universe - 1) % 109 + 1}"


@functools.cache
def root_key(passphrase=PASSPHRASE):
    return hashlib.pbkdf2_hmac("sha256", passphrase.encode(), b"Sig-Net-K0-Salt-v1", 100000)


def _tag(segments, fields, payload, passphrase):
    role = {"poll": "Manager", "node": "Citizen"}.get(segments[3], "Sender")
    key = hmac.digest(root_key(passphrase), f"Sig-Net-{role}-v1\x01".encode(), "sha256")
    return hmac.digest(key, "/".join(["", *segments]).encode() + b"".join(fields) + payload,
                       "sha256")


def signet(path, tlvs, sequence, session=1, tuid=TUID, endpoint=1, scope="local",
           passphrase=PASSPHRASE):
    segments = ["sig-net", "v1", scope, *path.split("/")]
    fields = [b"\0", tuid + struct.pack(">H", endpoint), bytes(2), struct.pack(">I", session),
              struct.pack(">I", sequence)]
    payload = b"".join(struct.pack(">HH", tid, len(value)) + bytes(value)
                       for tid, value in tlvs.items())
    heads = map(bytes.fromhex, ["e10704", "d813", "d213", "d413", "d413"])
    return (b"\x50\x02\0\1\xb7sig-net"
            + b"".join(bytes([len(segment)]) + segment.encode() for segment in segments[1:])
            + b"".join(head + field for head, field in zip(heads, fields))
            + b"\xdd\x13\x13" + _tag(segments, fields, payload, passphrase) + b"\xff" + payload)


def open_signet(packet):
    """Fails unless the tag is right. The path starts after the scope."""
    segments, at = [], 4
    while packet[at] != 0xE1:
        size = packet[at] & 15
        segments.append(packet[at + 1:at + 1 + size].decode())
        at += 1 + size
    *fields, tag = struct.unpack_from("3x1s2x8s2x2s2x4s2x4s3x32sx", packet, at)
    payload, tlvs = packet[at + 66:], {}
    assert tag == _tag(segments, fields, payload, PASSPHRASE)
    while payload:
        tid, size = struct.unpack_from(">HH", payload)
        tlvs[tid], payload = payload[4:4 + size], payload[4 + size:]
    return SigNet("/".join(segments[3:]),
                  *struct.unpack(">x6sH2xII", b"".join(fields)), tlvs)


def pathway(sacn, sequence, kind=2, passphrase=PASSPHRASE):
    key = passphrase.encode().ljust(32, b"\0")
    body = (sacn[:2] + b"\0\x1c" + sacn[4:18] + b"PC\0\1" + sacn[22:]
            + hashlib.blake2s(key, digest_size=4).digest() + bytes([kind])
            + sequence.to_bytes(7, "big"))
    return body + hashlib.blake2s(body, key=key, digest_size=16).digest()


def open_pathway(packet):
    """Fails unless the digest is right. Returns the sACN packet, the type and the sequence."""
    sacn = packet[:2] + bytes(2) + packet[4:18] + b"\0\0\0\4" + packet[22:-28]
    kind, sequence = packet[-24], int.from_bytes(packet[-23:-16], "big")
    assert packet == pathway(sacn, sequence, kind)
    return sacn, kind, sequence
