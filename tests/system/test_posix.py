"""The back end of macOS and the BSDs, built for Linux."""
import ctypes
import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest

import test_udp_inside
from harness import BUILD, ROOT, gateway, packets
from harness.pc import LINUX, PC, End, Pair
from harness.show import NODE
from harness.traffic import Endpoint, Stream, raw_socket
from harness.waiting import until
from test_udp_send import EVERYONE, GROUP, INSIDE_BROADCAST, Rig

POSIX = [BUILD / "dmxseal-posix"]


def pair_of(lab, **options):
    return Pair(lab, lab.host("pc"), lambda host, **rest: End(host, POSIX, **rest), **options)


def test_nothing_of_the_linux_back_end_is_linked():
    taken = re.findall(r"libsrc_platform\.a\((\w+\.c)\.o\)",
                       (BUILD / "dmxseal-posix.map").read_text())
    linux, shared = ({path.name for path in ROOT.glob(f"src/platform/{folder}*.c")}
                     for folder in ("linux/", ""))
    assert taken and not set(taken) & (linux - shared)


def test_a_desk_finds_its_stage_and_seals_only_what_is_fresh_and_its_own(lab):
    pair = pair_of(lab)
    assert "need Linux" in pair.pc.tool("gateway", "--tap", "dmx0", check=False).stderr
    pair.start()
    group = packets.sacn_group(1)
    pair.wait_for_light(group, pair.multicast_console("127.0.0.1"))

    stale = packets.sacn(2, b"\1\2")
    pair.desk.process.signal(signal.SIGSTOP)
    pair.console.send(stale, "127.0.0.2", packets.SACN_PORT)
    time.sleep(0.8)  # Past --max-age.
    pair.desk.process.signal(signal.SIGCONT)

    forged, cable = packets.sacn(3, b"\3\4"), raw_socket(pair.linux.host, "out0")
    pair.desk.host.sysctl("ipv4/conf/out0/accept_local", 1)  # As a system that does not check.
    cable.send(packets.udp_frame(pair.linux.host.mac("out0"), PC, group, packets.SACN_PORT, forged))
    pair.desk.wait_for_alarm("unnamed_sender")
    pair.wait_for_light()
    assert not {stale, forged} & set(pair.node.received())


@pytest.mark.parametrize("to", [EVERYONE, INSIDE_BROADCAST, NODE, GROUP])
def test_plain_levels_do_not_follow_the_default_route_to_the_outside(lab, to):
    """As on the BSDs, a socket cannot be told which interface to use, except for a group."""
    rig = Rig(lab, udp_send=to)
    rig.stage.program = POSIX
    rig.start().assert_lights(rig.node)
    rig.assert_nothing_left_in_the_clear()
    rig.pc.ip("link del in0")
    rig.stage.wait_for(lambda status: status["verdict"]["severity"] == "fault", "a fault")
    rig.assert_nothing_left_in_the_clear()


def test_a_broadcast_that_has_no_way_out_is_a_fault_until_it_has_one(lab):
    rig = Rig(lab, udp_send=INSIDE_BROADCAST)
    rig.stage.program = POSIX
    rig.pc.ip("address flush in0")
    stream = rig.start().multicast()
    rig.stage.wait_for_alarm("inside_down")
    rig.pc.ip("address add 10.0.0.9/8 brd + dev in0")
    stream.wait_for_light()
    rig.stage.wait_for_alarm("inside_down", raised=False)
    rig.assert_nothing_left_in_the_clear()


def forget_interfaces_for_groups(process):
    """Does to a gateway's UDP sockets what a BSD does when their interface is unplugged."""
    pidfd_getfd = 438
    handle = os.pidfd_open(process.pid)
    process.signal(signal.SIGSTOP)
    try:
        for path in filter(Path.is_socket, Path(f"/proc/{process.pid}/fd").iterdir()):
            copy = ctypes.CDLL(None).syscall(pidfd_getfd, handle, int(path.name), 0)
            with socket.socket(fileno=copy) as one:
                if (one.family, one.type) == (socket.AF_INET, socket.SOCK_DGRAM):
                    one.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, bytes(4))
    finally:
        process.signal(signal.SIGCONT)
        os.close(handle)


def test_a_group_stays_off_the_outside_when_the_system_forgets_its_interface(lab):
    rig = Rig(lab, udp_send=GROUP)
    rig.stage.program = POSIX
    rig.pc.ip("route add 224.0.0.0/4 dev in0")
    console = Endpoint(rig.console)
    node = Endpoint(rig.node, packets.SACN_PORT, [GROUP])
    rig.start()
    until(lambda: console.send(packets.sacn(1, [1]), GROUP, packets.SACN_PORT) or node.received(),
          "light")
    rig.stage.status()  # What was on its way has now been put out.
    rig.pc.ip("route del 224.0.0.0/4")
    forget_interfaces_for_groups(rig.stage.process)
    rig.assert_lights(rig.node)
    rig.assert_nothing_left_in_the_clear()


def test_a_socket_that_is_full_costs_only_the_last_groups_on_each_interface(lab):
    rig = test_udp_inside.Rig(lab, "sacn:1-100", udp_listen="0.0.0.0")
    rig.desk.program = POSIX
    rig.pc.sysctl("ipv4/igmp_max_memberships", 20)
    rig.start().desk.wait_for_alarm("groups_unjoined")
    assert rig.joined() == rig.joined("lo") == set(range(1, 11))
    rig.assert_hears(Endpoint(rig.console), range(1, 11))


def assert_two_gateways_seal_only_the_consoles_multicast(host, make_end):
    key = gateway.keygen(host)
    desk, stage = (make_end(host, key=key, name=name, universes="sacn:1-2",
                            listen=f"127.0.0.1:700{ours}", peer=f"127.0.0.1:700{theirs}")
                   for name, ours, theirs in (("desk", 1, 2), ("stage", 2, 1)))
    desk.options["udp_listen"], stage.options["udp_send"] = "127.0.0.2", GROUP
    desk.start(), stage.start().wait_for_links()
    until(lambda: packets.sacn_group(2) in host.run("ip", "maddress").stdout, "the groups")
    node = Endpoint(host, packets.SACN_PORT, [GROUP], interface="lo", address=GROUP)
    stream = Stream(host, node, 1, to="127.0.0.2", interface="lo", interval=0.03)
    stream.wait_for_light(20)
    stream.stop()
    assert desk.status()["inside"]["frames_in"] <= stream.sent
    assert len(stream.numbers()) == len(set(stream.numbers()))
    Stream(host, node, 2, interface="lo", interval=0.03).wait_for_light()


def test_two_gateways_on_one_machine_do_not_seal_each_others_multicast(lab):
    assert_two_gateways_seal_only_the_consoles_multicast(
        lab.host("pc"), lambda host, **options: End(host, POSIX, **options))


def test_two_gateways_on_one_machine_do_not_seal_each_others_broadcasts(lab, monkeypatch):
    monkeypatch.setattr(gateway, "PROGRAM", POSIX[0])
    test_udp_inside.test_two_gateways_on_one_machine_do_not_seal_each_others_output(lab)


@pytest.mark.long
@pytest.mark.parametrize("pc_is_desk", [True, False])
def test_200_universes_cross_with_only_a_peer_named(lab, pc_is_desk):
    pair = pair_of(lab, pc_is_desk=pc_is_desk)
    pair.pc.options.update(outside=None, peer=LINUX)
    pair.start().play_without_loss(200, 20)
    assert "Faults: 0" in pair.pc.command("doctor", "--key", pair.key, "--udp-send", "127.0.0.1",
                                          "--peer", LINUX).stdout
    pair.pc.tool("demo")


@pytest.mark.long
def test_a_console_hears_a_node_from_its_alias(lab):
    assert pair_of(lab).find_node_and_play_artnet() == "127.10.0.21"
