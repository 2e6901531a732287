"""The receiver against OLA: both hear a capture, and must put out the same looks in order."""
import itertools
import time

import pytest

from harness import BUILD, ROOT, packets
from harness.ola import Ola
from harness.traffic import Tap
from harness.waiting import until

CAPTURES = ROOT.parent / "shared" / "captures"
SPARE = 99  # A universe that no capture uses.

# OLA's Art-Net port takes only what is sent to its address, so it stands in for the captured node.
CASES = [
    ("ola-artnet-merge.pcap", "artnet", 1, "10.0.0.11/8"),
    ("npm-senders.pcap", "artnet", 1, "10.0.0.22/8"),
    ("npm-senders.pcap", "sacn", 3, "10.0.0.22/8"),
    ("ola-sacn-priority.pcap", "sacn", 2, "10.0.0.11/8"),
    ("ola-sacn-draft.pcap", "sacn", 2, "10.0.0.11/8"),
    ("etc-sacn-0xdd-ipv6.pcap", "sacn", 2, "10.0.0.22/8"),
    ("rust-sacn-sync.pcap", "sacn", 1, "192.168.0.9/24"),
]


def changes(looks):
    return [look for look, _ in itertools.groupby(bytes(look).rstrip(b"\0") for look in looks)]


def replay(tap, mac, path):
    """Only the loss of a source depends on time, so only the capture with one keeps its pace."""
    frames = packets.read_pcap(path)
    for frame in frames:
        tap.send((frame[:6] if frame[0] & 1 else mac) + frame[6:])
        time.sleep(0.04 if "priority" in path.name else 0.002)


@pytest.mark.skipif(not CAPTURES.is_dir(), reason="needs ../shared/captures")
@pytest.mark.parametrize("capture, protocol, universe, address", CASES)
def test_the_receiver_agrees_with_ola(lab, capture, protocol, universe, address):
    player, node = lab.host("player"), lab.host("node")
    lab.cable(player, "eth0", node, "eth0")
    node.add_address(address)
    outputs = player.run(BUILD / "tests" / "receive_capture", capture, protocol, universe).stdout
    ours = changes(bytes.fromhex(line.split(" ")[1]) for line in outputs.splitlines())
    assert any(ours)

    ola = Ola(node, fixtures=False).as_node(**{"artnet": 14, "sacn": 15, protocol: universe})
    looks = ola.record(universe, SPARE)
    until(lambda: ola.run("ola_set_dmx", "-u", SPARE, "-d", 1) or looks(), "OLA to be recording")
    replay(Tap(player), node.mac(), CAPTURES / capture)

    def theirs():
        return changes(levels for heard, levels in looks() if heard == universe)
    until(lambda: len(theirs()) >= len(ours), "OLA's output")
    assert ours == theirs()
