"""libsodium's answers."""
import ctypes
import ctypes.util

sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
assert sodium.sodium_init() >= 0


def size(data):
    return ctypes.c_ulonglong(len(data))


def seal(text, associated, nonce, key):
    sealed = ctypes.create_string_buffer(len(text) + 16)
    sodium.crypto_aead_chacha20poly1305_ietf_encrypt(sealed, None, text, size(text), associated,
                                                     size(associated), None, nonce, key)
    return sealed.raw[:-16], sealed.raw[-16:]


def poly1305(message, key):
    tag = ctypes.create_string_buffer(16)
    sodium.crypto_onetimeauth_poly1305(tag, message, size(message), key)
    return tag.raw


def x25519(scalar, point):
    """None for a point of low order."""
    result = ctypes.create_string_buffer(32)
    return result.raw if sodium.crypto_scalarmult_curve25519(result, scalar, point) == 0 else None


def sha256(message):
    digest = ctypes.create_string_buffer(32)
    sodium.crypto_hash_sha256(digest, message, size(message))
    return digest.raw
