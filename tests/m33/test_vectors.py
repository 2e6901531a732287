"""Published answers, on every backend."""
import json

import pytest

from backends import ALL, ROOT, Call, Operation, run

pytestmark = pytest.mark.parametrize("backend", ALL)
unhex = bytes.fromhex


def test_rfc_8439_section_2_8_2(backend):
    text = (b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
            b"future, sunscreen would be it.")
    rest = [unhex("50515253c0c1c2c3c4c5c6c7"), unhex("070000004041424344454647"),
            bytes(range(0x80, 0xa0))]
    sealed = unhex("d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d63dbea45e8ca9"
                   "671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b3692ddbd7f2d778b8c9803aee3"
                   "28091b58fab324e4fad675945585808b4831d7bc3ff4def08e4b7a9de576d26586cec64b6116")
    tag = unhex("1ae10b594f09e26a7e902ecbd0600691")
    sealing, opening = run(backend, [Call(Operation.SEAL, [text, bytes(16), *rest]),
                                     Call(Operation.OPEN, [sealed, tag, *rest])])
    assert sealing.arguments[:2] == [sealed, tag]
    assert opening.succeeded and opening.arguments[0] == text


def test_rfc_7748_sections_5_2_and_6_1(backend):
    nine = "09" + "00" * 31
    alice = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"
    alice_public = "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
    bob = "5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb"
    bob_public = "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"
    shared = "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"
    vectors = [
        ("a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
         "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
         "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552"),
        ("4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
         "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
         "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957"),
        (nine, nine, "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079"),
        (alice, nine, alice_public), (bob, nine, bob_public),
        (alice, bob_public, shared), (bob, alice_public, shared)]
    replies = run(backend, [Call(Operation.X25519, [bytes(32), unhex(scalar), unhex(point)])
                            for scalar, point, _ in vectors])
    assert [reply.arguments[0].hex() for reply in replies] == [vector[2] for vector in vectors]
    assert all(reply.succeeded for reply in replies)


def test_rfc_6234_sha256(backend):
    vectors = {
        b"abc": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq":
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"}
    replies = run(backend, [Call(Operation.SHA256, [bytes(32), bytes(4), message])
                            for message in vectors])
    assert [reply.arguments[0].hex() for reply in replies] == list(vectors.values())


def test_libhydrogen_boxes_at_odd_addresses(backend):
    vectors = json.loads((ROOT / "tests/vectors/hydrogen-secretbox.json").read_text())["secretbox"]
    calls, expected = [], []
    for vector in vectors:
        text, box = unhex(vector["plaintext"]), unhex(vector["ciphertext"])
        rest = [int(vector["msg_id"]).to_bytes(8, "little"), unhex(vector["context"]),
                unhex(vector["key"]), unhex(vector["iv"])]
        calls += [Call(Operation.BOX_SEAL, [bytes(len(box)), text, *rest], (1, 2, 3) * 2),
                  Call(Operation.BOX_OPEN, [bytes(len(text)), box, *rest], (3, 1, 2) * 2)]
        expected += [(True, box), (True, text)]
    assert [(reply.succeeded, reply.arguments[0]) for reply in run(backend, calls)] == expected
