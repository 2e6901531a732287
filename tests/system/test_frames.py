"""Frames cross byte for byte and in order, and nothing of them can be read outside."""
import random
import socket

import pytest

from harness import ROOT, packets
from harness.gateway import DATA, PORT, Gateway, keygen
from harness.packets import ARTNET_PORT, SACN_PORT
from harness.show import CONSOLE, NODE, PATIENT_MAX_AGE, Show
from harness.traffic import Endpoint, Tap, numbered_slots
from harness.waiting import until

CAPTURES = sorted((ROOT.parent / "shared" / "captures").glob("*.pcap"))
NO_CAPTURES = pytest.param(None, marks=pytest.mark.skip(reason="../shared/captures is absent"))
UDP_SEGMENT = 103
MAC = bytes.fromhex("02000000aa01")


class Bare:
    """Two gateways joined by plain cables. A switch would drop frames with odd MACs."""

    def __init__(self, lab):
        console, desk, stage, node = map(lab.host, ["console", "desk", "stage", "node"])
        lab.cable(console, "eth0", desk, "in0")
        lab.cable(desk, "out0", stage, "out0")
        lab.cable(stage, "in0", node, "eth0")
        key = keygen(desk)
        self.sender, self.receiver = Tap(console), Tap(node)
        self.outside = Tap(desk, "out0", outgoing=True)
        gateways = []
        for number, host in enumerate([desk, stage], 1):
            host.add_address(f"192.168.77.{number}/24", "out0")
            host.without_offloads("out0")
            gateways.append(Gateway(host, key=key, inside="in0", outside="out0",
                                    max_age=PATIENT_MAX_AGE).start())
        for gateway in gateways:
            gateway.wait_for_links()

    def carry(self, frames):
        """Sends the frames in bursts, and asserts that exactly they arrive."""
        wanted = set(frames)

        def arrived():
            return [frame for frame in self.receiver.received()
                    if frame in wanted or frame[6:12] in sources]
        sources = {frame[6:12] for frame in frames}
        for start in range(0, len(frames), 200):
            self.sender.send(*frames[start:start + 200])
            sent = min(start + 200, len(frames))
            until(lambda: len(arrived()) >= sent, f"the first {sent} frames")
        assert arrived() == frames

    def assert_nothing_readable(self, frames):
        recorded = b"".join(self.outside.received())
        sealed = [udp.payload for udp in self.outside.datagrams(PORT) if udp.payload[0] == DATA]
        assert sum(map(len, sealed)) > sum(map(len, frames)), "the tap missed the traffic"
        assert not self.outside.datagrams(ARTNET_PORT, SACN_PORT)
        assert b"Art-Net" not in recorded and b"ASC-E1.17" not in recorded
        pieces = {frame[at:at + 12] for frame in frames for at in range(0, len(frame) - 11, 12)}
        for payload in sealed:
            assert pieces.isdisjoint(payload[at:at + 12] for at in range(len(payload)))


@pytest.mark.parametrize("capture", CAPTURES or [NO_CAPTURES], ids=lambda path: path and path.stem)
def test_a_capture_crosses_intact_and_unreadable(lab, capture):
    rig, frames = Bare(lab), packets.read_pcap(capture)
    rig.carry(frames)
    rig.assert_nothing_readable(frames)


def test_any_content_and_size_crosses_on_the_lighting_ports(lab):
    noise = random.Random(1)
    payloads = [packets.art_address(b"truss 1"), packets.art_poll(), packets.sacn(1, bytes(512))]
    payloads += [noise.randbytes(size) for size in [*range(40), *range(1360, 1473)]]
    frames = [packets.udp_frame(MAC, CONSOLE, "10.255.255.255", port, payload)
              for payload in payloads for port in (ARTNET_PORT, SACN_PORT)]
    rig = Bare(lab)
    rig.carry(frames)
    rig.assert_nothing_readable(frames)


def test_vlan_tags_are_kept(lab):
    frame = packets.udp_frame(MAC, CONSOLE, packets.sacn_group(1), SACN_PORT, packets.sacn(1, [9]))
    full = packets.udp_frame(MAC, CONSOLE, "10.255.255.255", ARTNET_PORT, bytes(1472))
    Bare(lab).carry([packets.tagged(frame, 10), frame, packets.tagged(frame, 0xA000 | 4094),
                     packets.tagged(frame, 0xC000), packets.tagged(full, 10),
                     packets.tagged(packets.arp(MAC, CONSOLE, NODE), 10)])


@pytest.mark.parametrize("version", [4, 6])
def test_offloaded_checksums_are_finished_and_gso_frames_split(lab, version):
    """A veth hands over frames with unfinished checksums, and a UDP_SEGMENT send as one frame."""
    show = Show(lab).start()
    show.console.add_address("fd00::1/64")
    show.node.add_address("fd00::2/64")
    address = NODE if version == 4 else "fd00::2"
    before, after = Tap(show.desk.host, "in0"), Tap(show.node)
    sender = Endpoint(show.console, version=version)
    listener = Endpoint(show.node, SACN_PORT, version=version)
    payloads = [packets.sacn(1, numbered_slots(number), number) for number in range(21)]
    payloads.append(packets.sacn(1, [1, 2, 3], 21))

    sender.send(payloads[0], address, SACN_PORT)
    listener.wait_for(payloads[0])
    sender.socket.setsockopt(socket.IPPROTO_UDP, UDP_SEGMENT, len(payloads[0]))
    sender.send(b"".join(payloads[1:]), address, SACN_PORT)
    listener.wait_for(payloads[-1])

    assert listener.received() == payloads
    assert len(before.datagrams(SACN_PORT)) == 2, "the kernel split the frame before the gateway"
    for frame in after.received():
        udp = packets.parse_udp(frame)
        if udp and udp.port == SACN_PORT:
            end = -len(udp.payload)
            assert frame[end - 2:end] == packets.with_payload(frame, udp.payload)[end - 2:end]
