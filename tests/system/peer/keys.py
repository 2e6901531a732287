"""The sections "Keys" and "Key files"."""
import hashlib
import hmac
import re

from dissononce.dh.x25519.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH

FULL_MEMBER = b"\0"  # The credential.


def sha256(data):
    return hashlib.sha256(data).digest()


def derive(key, label):
    return hmac.digest(key, label + b"\1", "sha256")


def mac(key, data):
    return hmac.digest(key, data, "sha256")[:16]


class Identity:
    """What a seeker proves itself with."""

    def __init__(self, device_key, show_public, credential):
        self.show_public, self.credential = show_public, credential
        self.show_id = sha256(b"dmxseal1 show id" + show_public)[:8]
        self.device_id = sha256(b"dmxseal1 device id" + credential)[:8]
        self.mac_key = derive(device_key, b"dmxseal1 mac")
        self.psk = derive(device_key, b"dmxseal1 psk")

    def signed(self, message):
        return message + mac(self.mac_key, message)

    def has_signed(self, message):
        return hmac.compare_digest(self.signed(message[:-16]), message)


class Show:
    def __init__(self, key):
        self._key = key
        self.static = X25519DH().generate_keypair(PrivateKey(derive(key, b"dmxseal1 static")))

    def identity(self, credential):
        device_key = derive(self._key, b"dmxseal1 device" + credential)
        return Identity(device_key, self.static.public.data, credential)


def read_key_file(path):
    """Returns an Identity, and a Show if the file holds a show key or else None."""
    text = re.sub(rb"[^!-~]|>", b"", path.read_bytes()).lower()
    data = bytes.fromhex(re.search(rb"dmxseal-key-1\[([0-9a-f]*)\]", text)[1].decode())
    body, check = data[:-4], data[-4:]
    assert check == sha256(b"dmxseal1 key file" + body)[:4]
    if body[32:] == FULL_MEMBER:
        show = Show(body[:32])
        return show.identity(FULL_MEMBER), show
    return Identity(body[:32], body[32:64], body[64:]), None
