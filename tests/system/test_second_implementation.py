"""The real gateway against a member written in Python from docs/protocol.md."""
import ipaddress
import struct

import pytest

from harness import packets
from harness.gateway import DISCOVERY_GROUP, PORT, Gateway, issue, keygen
from harness.traffic import Endpoint, Tap, numbered_slots
from harness.waiting import until
from peer.keys import read_key_file
from peer.member import Member
from peer.session import DATAGRAM, FRAME

GATEWAY_OUTSIDE, PEER_OUTSIDE = "192.168.77.1", "192.168.77.2"
GEAR, PEER_GEAR, PEER_ITSELF = "10.0.0.1", "10.0.0.7", "10.0.0.8"
GEAR_MAC, PEER_GEAR_MAC = bytes.fromhex("020000000001"), bytes.fromhex("020000000007")
SACN, TO_PEER, FROM_PEER, UNWANTED = 2, 1, 2, 3
MAX_AGE_MS = 10000


def socket_address(address, port):
    return ipaddress.IPv6Address(f"::ffff:{address}").packed + struct.pack(">H", port)


def sacn_frame(source_mac, source, universe, payload):
    return packets.udp_frame(source_mac, source, packets.sacn_group(universe), packets.SACN_PORT,
                             payload)


class Rig:
    """gear --- gateway ===== peer"""

    def __init__(self, lab):
        self.gear, self.middle, self.far = map(lab.host, ("gear", "gateway", "peer"))
        lab.cable(self.gear, "eth0", self.middle, "in0")
        lab.cable(self.far, "eth0", self.middle, "out0")
        self.middle.add_address(f"{GATEWAY_OUTSIDE}/24", "out0")
        self.far.add_address(f"{PEER_OUTSIDE}/24")
        self.show_key = keygen(self.far)
        self.device_key = issue(self.far, self.show_key, "truss", "sacn:1-3", send="sacn:1-3",
                                addresses="10.0.0.0/24")
        self.tap = Tap(self.gear)
        self.rounds = 0

    def start(self, gateway_key, peer_key, answers=False, **options):
        udp = Endpoint(self.far, PORT, [DISCOVERY_GROUP] if answers else []).socket
        self.peer = Member(udp, peer_key, b"truss", [(SACN, TO_PEER, TO_PEER)], MAX_AGE_MS, answers)
        self.gateway = Gateway(self.middle, key=gateway_key, inside="in0", outside="out0",
                               max_age=MAX_AGE_MS, **options).start()

    def until(self, condition, what):
        return until(lambda: self.peer.step() or condition(), what, interval=0)

    def wait_for_link(self):
        self.until(lambda: self.peer.peer_name and self.peer.info_acknowledged, "INFO both ways")
        self.until(lambda: self.gateway.status()["inside"]["forwarding"], "the gateway to forward")
        assert self.peer.peer_name == b"gateway"
        assert self.gateway.status()["links"][0]["name"] == "truss"

    def payloads_at_gear(self):
        return [udp.payload for udp in self.tap.datagrams(packets.SACN_PORT)]

    def levels(self, universe):
        """Each universe has a CID of its own, because a device may not use the console's."""
        self.rounds += 1
        return packets.sacn(universe, numbered_slots(self.rounds), self.rounds % 256,
                            cid=bytes([universe]) * 16)

    def send_from_peer(self, payload, **options):
        self.peer.send(DATAGRAM, socket_address(PEER_ITSELF, packets.SACN_PORT) + socket_address(
            packets.sacn_group(FROM_PEER), packets.SACN_PORT) + payload, **options)

    def assert_levels_cross(self):
        """Each packet is sent once, so none may be lost."""
        frame = sacn_frame(GEAR_MAC, GEAR, TO_PEER, self.levels(TO_PEER))
        as_datagram, as_frame = self.levels(FROM_PEER), self.levels(FROM_PEER)
        self.tap.send(frame)
        self.send_from_peer(as_datagram)
        self.peer.send(FRAME, sacn_frame(PEER_GEAR_MAC, PEER_GEAR, FROM_PEER, as_frame))
        self.until(lambda: (FRAME, frame) in self.peer.carried, "levels at the peer")
        self.until(lambda: self.payloads_at_gear()[-2:] == [as_datagram, as_frame],
                   "levels at the gear")

    def assert_levels_cross_until_session(self, number):
        until(lambda: self.assert_levels_cross() or len(self.peer.confirmed) >= number, "a rekey")
        self.assert_levels_cross()


@pytest.fixture
def rig(lab):
    return Rig(lab)


@pytest.mark.parametrize("role", ["device", "full"])
def test_peer_seeks_carries_levels_and_rekeys(rig, role):
    rig.start(rig.show_key, rig.device_key if role == "device" else rig.show_key)
    rig.peer.seek((DISCOVERY_GROUP, PORT))
    rig.wait_for_link()
    link, = rig.gateway.status()["links"]
    assert (link["role"], link["instance"], link["version"]) == (role, rig.peer.instance.hex(),
                                                                 "second")
    rig.assert_levels_cross()
    rig.peer.seek((GATEWAY_OUTSIDE, PORT))
    rig.assert_levels_cross_until_session(2)
    assert rig.gateway.status()["links"][0]["rekeys"] == 1


@pytest.mark.parametrize("role", ["device", "full"])
def test_peer_answers_a_gateway_that_seeks_and_rekeys(rig, role):
    rig.start(rig.device_key if role == "device" else rig.show_key, rig.show_key, answers=True,
              rekey="200ms")
    rig.wait_for_link()
    rig.assert_levels_cross_until_session(3)
    assert not any(session.is_seeker for session in rig.peer.confirmed)


def test_wishes_parts_unknown_records_and_stamps_mean_the_same_at_both_ends(rig):
    rig.start(rig.show_key, rig.show_key, allow="udp:9000")
    rig.peer.seek((GATEWAY_OUTSIDE, PORT))
    rig.wait_for_link()

    unwanted = sacn_frame(GEAR_MAC, GEAR, UNWANTED, rig.levels(UNWANTED))
    late = rig.levels(FROM_PEER)
    rig.tap.send(unwanted)
    rig.send_from_peer(late, age_ms=MAX_AGE_MS + 100)
    rig.peer.send(200, b"a record from a later version")
    rig.assert_levels_cross()
    assert (FRAME, unwanted) not in rig.peer.carried
    assert late not in rig.payloads_at_gear() and rig.gateway.drops("late") == 1

    there, back = (packets.udp_frame(source_mac, source, "10.255.255.255", 9000, bytes(1472))
                   for source_mac, source in [(GEAR_MAC, GEAR), (PEER_GEAR_MAC, PEER_GEAR)])
    rig.tap.send(there)
    rig.peer.send(FRAME, back)
    rig.until(lambda: (FRAME, there) in rig.peer.carried and back in rig.tap.received(),
              "a frame in parts, each way")


@pytest.mark.parametrize("role", ["device", "full"])
def test_peer_hears_of_a_revocation(rig, role):
    rig.start(rig.show_key, rig.device_key if role == "device" else rig.show_key)
    device_id = read_key_file(rig.device_key)[0].device_id
    assert rig.gateway.request(command="revoke", id=device_id.hex())["ok"]
    rig.peer.seek((GATEWAY_OUTSIDE, PORT))
    rig.until(lambda: rig.peer.notices or rig.peer.revoked, "a NOTICE or the list")
    assert (set(rig.peer.notices), rig.peer.revoked) == (({2}, set()) if role == "device"
                                                         else (set(), {device_id}))
