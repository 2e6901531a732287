"""OLA, a gateway, and the node's firmware under QEMU.

    console --- desk_lan --- desk ===== outside ===== QEMU node --- two DMX lines
"""
import json
import shutil
import socket
import sys
import time

import pytest

from harness import ROOT, packets
from harness.gateway import DATA, PORT, PROGRAM, Gateway, flags, issue, keygen
from harness.ola import Ola
from harness.show import CONSOLE, PATIENT_MAX_AGE, Show
from harness.traffic import Endpoint, Tap
from harness.waiting import until

BOARD = ROOT / "firmware" / "boards" / "mps2-an505"
sys.path.append(str(BOARD))
import emulated  # noqa: E402

IMAGE = ROOT / "build" / "firmware" / "mps2-an505-node.elf"
INSIDE = "10.0.0.50"
UIDS = ["7ff0:00000101", "7ff0:00000102", "7ff0:00000103"]
ART_POLL_REPLY = 0x2100
STACK_TOP, STACK_ALLOWANCE = 0x38200000, 4096  # `make bench-m33` adds the latter to the RAM.

pytestmark = pytest.mark.skipif(not IMAGE.exists() or not shutil.which("qemu-system-arm"),
                                reason="needs qemu-system-arm and `make firmware`")


class Node:
    """Takes artnet:1 on a line with three fixtures, and sacn:2 on an empty one."""

    def __init__(self, host, show_key, nic, **settings):
        lab = host.lab
        key = issue(host, show_key, "truss", "artnet:1-3,sacn:2", addresses=INSIDE)
        flash = lab.path("flash.bin")
        host.run(PROGRAM, "provision", *flags(key=key, port1="artnet:1", port2="sacn:2",
                                              max_age=PATIENT_MAX_AGE, **settings), flash)
        self.fixtures = [emulated.Fixture(uid) for uid in UIDS]
        self.lines = [emulated.Line(lab.path("line1"), self.fixtures),
                      emulated.Line(lab.path("line2"))]
        for line in self.lines:
            lab.defer(line.close)
        self.host = host
        self.command = emulated.qemu_command(IMAGE, flash, nic, self.lines)
        self.command += ["-qmp", "unix:qmp,server=on,wait=off"]
        self.switch_on()

    def switch_on(self):
        self.process = self.host.start(*self.command, name="qemu")

    def switch_off(self):
        self.process.kill()
        for line in self.lines:
            line.reset()

    def stack_used(self):
        """QEMU starts with zeros in RAM, so the lowest other byte is the stack's deepest."""
        dump, size = self.host.lab.path("stack"), 4 * STACK_ALLOWANCE
        save = {"val": STACK_TOP - size, "size": size, "filename": str(dump)}
        with socket.socket(socket.AF_UNIX) as qmp:
            qmp.connect(str(self.host.lab.path("qmp")))
            qmp.sendall(json.dumps({"execute": "qmp_capabilities"}).encode()
                        + json.dumps({"execute": "memsave", "arguments": save}).encode())
            until(lambda: dump.exists() and dump.stat().st_size == size, "QEMU to save memory")
        return len(dump.read_bytes().lstrip(b"\0"))

    def light(self, port, levels, play):
        def lit():
            play(levels)
            return self.lines[port].levels() == bytes(levels).ljust(512, b"\0")
        until(lit, f"{levels[:4]} on port {port + 1}")


class Rig:
    def __init__(self, lab, outside_address="192.168.77.50/24", desk_router=None):
        show = Show(lab)
        if desk_router:
            show.desk.host.ip(f"route add default via {desk_router}")
        self.console, self.outside, self.desk = show.console, show.outside, show.desk.start()
        self.outside.ip("tuntap add tap0 mode tap", "link set tap0 master br0 up")
        self.wire = Tap(self.outside, "tap0", outgoing=True)
        self.node = Node(self.outside, show.key, "tap,ifname=tap0,script=no,downscript=no",
                         outside_address=outside_address)
        self.desk.wait_for_links()

    def sacn(self):
        """A function that plays levels on sacn:2, from a source of its own."""
        sender, sequence = Endpoint(self.console), iter(range(10 ** 6))
        return lambda levels: sender.send(packets.sacn(2, levels, next(sequence) % 256),
                                          packets.sacn_group(2), packets.SACN_PORT)

    def ask(self, payload):
        """Sends Art-Net to the node until it gives an ArtPollReply for its first port."""
        endpoint = Endpoint(self.console, packets.ARTNET_PORT, address=CONSOLE)

        def answer():
            endpoint.send(payload, INSIDE)
            time.sleep(0.1)
            return [reply for reply in endpoint.received()
                    if packets.art_opcode(reply) == ART_POLL_REPLY and reply[211] == 1]
        with endpoint.socket:
            return until(answer, "an ArtPollReply")[-1]


def test_ola_finds_lights_and_manages_the_node(lab):
    rig = Rig(lab)
    node = rig.node
    ola = Ola(rig.console, fixtures=False).as_console(artnet=1, sacn=2)
    until(lambda: ola.nodes() == {INSIDE}, "OLA to list the node")

    every_level = [*range(256), *range(255, -1, -1)]
    node.light(0, every_level, lambda levels: ola.play(1, levels))
    node.light(1, [4, 255, 6], lambda levels: ola.play(2, levels))

    until(lambda: ola.discover() == UIDS, "OLA to list the fixtures")
    frames = len(node.lines[0].frames)

    def frames_during_discovery():
        """OLA may stop waiting for one discovery, and then see only its end as the next."""
        before = len(node.lines[0].frames)
        found = ola.discover()
        return len(node.lines[0].frames) - before if found == UIDS else 0
    until(lambda: frames_during_discovery() > 40, "a whole discovery, with levels going on")
    assert node.lines[0].collisions > 0
    assert set(node.lines[0].frames[frames:]) == {bytes(every_level)}

    ola.rdm_set(UIDS[1], "dmx_start_address", 42)
    addresses = [fixture.values[emulated.START_ADDRESS] for fixture in node.fixtures]
    assert addresses == [b"\0\1", b"\0\x2a", b"\0\1"]
    assert "42" in ola.rdm_get(UIDS[1], "dmx_start_address")
    assert "simulated fixture" in ola.rdm_get(UIDS[2], "device_label")
    assert "Unknown PID" in ola.rdm_get(UIDS[0], "lamp_hours")
    assert 0 < node.stack_used() <= STACK_ALLOWANCE


def readdress(universe, name=b""):
    payload = bytearray(packets.art_address(name))
    payload[100] = 0x80 | universe
    return bytes(payload)


def test_artaddress_stays_within_the_key_and_outlasts_a_power_cut(lab):
    rig = Rig(lab)
    assert rig.ask(readdress(3, b"Stage left"))[190] == 3
    assert rig.ask(readdress(4))[190] == 3
    assert 0 < rig.node.stack_used() <= STACK_ALLOWANCE

    rig.node.switch_off()
    rig.node.switch_on()
    reply = rig.ask(packets.art_poll())
    assert reply[190] == 3 and reply[26:44].rstrip(b"\0") == b"Stage left"
    sender = Endpoint(rig.console)
    rig.node.light(0, [7, 8], lambda levels: sender.send(packets.art_dmx(3, levels), INSIDE,
                                                         packets.ARTNET_PORT))


def test_a_frame_that_a_power_cut_broke_off_is_not_joined_to_the_next(lab):
    rig = Rig(lab)
    node, line = rig.node, rig.node.lines[1]
    node.process.kill()
    line.reset()
    whole = emulated.BREAK + bytes(emulated.FRAME_SIZE)
    broken_off = emulated.BREAK + b"\0" + emulated.MARK * 21
    with open(f"{line.path}.out", "wb") as last_words:
        last_words.write(whole + broken_off)
    until(lambda: line.frames, "the line to hear them")

    node.switch_off()
    node.switch_on()
    node.light(1, [1, 2, 3], rig.sacn())
    assert {frame[:3] for frame in line.frames} == {b"\1\2\3"}


def test_after_a_reset_a_recording_lights_nothing_and_the_live_show_returns(lab):
    rig = Rig(lab)
    node, wire, play = rig.node, rig.wire, rig.sacn()
    node.light(1, [255] * 512, play)

    def desk_knows_it_is_lit():
        play([255] * 512)
        return [member["state"] for member in rig.desk.status()["rig"]] == ["lit"]
    until(desk_knows_it_is_lit, "the node's report of its health")
    desk_mac = rig.desk.host.mac("out0")
    recording = [frame for frame in wire.received() if frame[6:12] == desk_mac]
    sealed = [(frame, udp) for frame in recording
              if (udp := packets.parse_udp(frame)) and udp.port == PORT]
    assert any(udp.payload[0] == DATA and len(udp.payload) > 512 for _, udp in sealed)
    assert not any(b"\xff" * 16 in frame for frame in recording)
    in_clear = [packets.udp_frame(desk_mac, "192.168.77.1", "192.168.77.50", packets.SACN_PORT,
                                  packets.sacn(2, [9]), sealed[0][0][:6])]

    def replay():
        for frame in recording + in_clear:
            wire.send(frame)
            time.sleep(0.02)

    def seeks():
        return sum(udp.destination.startswith("239.") for udp in wire.datagrams(PORT))

    # First with no desk, so that the recorded handshake is the only one on offer.
    rig.desk.stop()
    node.switch_off()
    wire = Tap(rig.outside, "tap0", outgoing=True)
    node.switch_on()
    until(seeks, "the node to seek", interval=0.005)
    replay()
    rig.desk.start().wait_for_links()
    replay()
    assert not node.lines[1].frames

    node.light(1, [1, 2, 3], play)
    replay()
    node.light(1, [4, 5, 6], play)
    assert {frame[:3] for frame in node.lines[1].frames} == {b"\1\2\3", b"\4\5\6"}


def test_a_dhcp_node_reaches_a_peer_and_merges_two_sources(lab):
    """QEMU's own network has a DHCP server, and shows the host's loopback as 10.0.2.2."""
    host = lab.host("laptop")
    key = keygen(host)
    Gateway(host, key=key, listen=f"127.0.0.1:{PORT}", no_discovery=True,
            udp_listen="127.0.0.1:5568", max_age=PATIENT_MAX_AGE).start()
    node = Node(host, key, "user", peer="10.0.2.2")
    sender, sequence = Endpoint(host, interface="lo"), iter(range(10 ** 6))

    def player(*looks):
        def play(_):
            for cid, start_code, slots in looks:
                sender.send(packets.sacn(2, slots, next(sequence) % 256, cid=cid * 16,
                                         start_code=start_code), "127.0.0.1", packets.SACN_PORT)
        return play

    both = (b"a", 0, [200, 0, 127, 129, 5]), (b"b", 0, [0, 100, 128, 128, 255])
    node.light(1, [200, 100, 128, 129, 255], player(*both))
    node.light(1, [0, 0, 127, 129, 255], player(*both, (b"a", 0xDD, [0, 200, 101, 100, 99])))


def test_with_no_dhcp_server_the_node_links_from_a_link_local_address(lab):
    rig = Rig(lab, outside_address=None, desk_router="192.168.77.254")  # Which nobody has.
    assert rig.desk.links()["truss"]["address"].startswith("169.254.")
    rig.node.light(1, [1, 2, 3], rig.sacn())


def test_the_demo_shows_a_console_lighting_the_node(lab):
    shown = lab.host("laptop").run(sys.executable, "-B", BOARD / "demo.py", PROGRAM, IMAGE).stdout
    assert "levels in clear changed nothing" in shown
