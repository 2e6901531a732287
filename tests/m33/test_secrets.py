"""On Arm, calls that differ only in their secrets run the same code and leave the same stack."""
import random
import re
import zlib

import pytest

import reference
from backends import BOARDS, Call, Operation, run

PAINT = (0x5ac35ac3).to_bytes(4, "little")
# One line of QEMU's log for each run of straight-line code; the second field is its address.
BLOCK_ADDRESS = re.compile(rb"^Trace [^[]*\[\w+/(\w+)/", re.MULTILINE)


def calls_with(secret, wrong_tag_byte):
    """`secret(n)` gives n bytes. Sizes, addresses and the outcome of an open are public."""
    calls = []
    for size, place in ((0, 0), (513, 0), (150, 1)):
        text, rest = secret(size), [secret(21), secret(12), secret(32)]
        sealed, tag = reference.seal(text, *rest)
        forged = bytearray(tag)
        forged[wrong_tag_byte] ^= 1
        calls += [Call(operation, [*pair, *rest], (place,) * 6) for operation, pair in (
            (Operation.SEAL, (text, bytes(16))), (Operation.OPEN, (sealed, tag)),
            (Operation.OPEN, (sealed, bytes(forged))))]
    box = [bytes(8), b"QUBICORE", secret(32), secret(20)]
    return calls + [
        Call(Operation.X25519, [bytes(32), secret(32), b"\x09" + secret(31)]),
        Call(Operation.SHA256, [secret(32), (32).to_bytes(4, "little"), secret(100)]),
        Call(Operation.BOX_SEAL, [bytes(36 + 37), secret(37), *box]),
        Call(Operation.BOX_OPEN, [bytes(37), secret(36 + 37), *box])]


@pytest.fixture(scope="module", params=BOARDS)
def runs(request, tmp_path_factory):
    """For each of three sets of secrets: the length and checksum of the trace, and the replies."""
    trace = tmp_path_factory.mktemp("trace") / "log"
    results = []
    for calls in (calls_with(bytes, 0), calls_with(lambda size: b"\xff" * size, 15),
                  calls_with(random.Random(1).randbytes, 7)):
        replies = run(request.param, calls, wants_residue=True, trace=trace)
        addresses = BLOCK_ADDRESS.findall(trace.read_bytes())
        trace.unlink()
        results.append(((len(addresses), zlib.crc32(b"".join(addresses))), replies))
    return results


def test_the_instructions_executed_do_not_depend_on_secrets(runs):
    first, *others = (trace for trace, _ in runs)
    assert first[0] > 10000
    assert others == [first, first]


def test_nothing_left_on_the_stack_depends_on_secrets(runs):
    for index, replies in enumerate(zip(*(replies for _, replies in runs))):
        first, *others = (reply.residue for reply in replies)
        assert first.startswith(PAINT * 64) and not first.endswith(PAINT * 64)
        assert others == [first, first], f"call {index}"
