"""The back end of macOS and the BSDs, built for Linux."""
import re
import signal
import time

import pytest

from harness import BUILD, ROOT, packets
from harness.pc import LINUX, PC, End, Pair
from harness.show import NODE
from harness.traffic import raw_socket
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
