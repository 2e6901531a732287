"""A Windows desk with a Linux stage, and the reverse."""
from urllib.request import ProxyHandler, build_opener

import pytest

from harness import packets
from harness.gateway import flags
from harness.pc import LINUX, Pair
from harness.traffic import Tap
from harness.waiting import until
from test_posix import assert_two_gateways_seal_only_the_consoles_multicast
from test_udp_send import EVERYONE, GROUP, INSIDE_BROADCAST, Rig
from wine import Windows

both_ways = pytest.mark.parametrize("pc_is_desk", [True, False], ids=["desk", "stage"])


@both_ways
def test_discovery_200_universes_and_a_restart(lab, windows, pc_is_desk):
    pair = Pair(lab, windows.host, windows.end, pc_is_desk)
    pair.pc.options["outside"] = "OUT0"  # Windows' names have no case.
    pair.start()
    pair.play_without_loss(200, 44)
    for end in pair.desk, pair.stage:
        assert end.drops("late") == 0
    for finish in pair.pc.kill, pair.pc.stop:
        finish()
        pair.pc.start()
        pair.wait_for_light()
    assert pair.linux.name in pair.pc.command("rig", check=False).stdout


@both_ways
def test_an_invitation_and_a_revocation_that_outlasts_a_restart(lab, windows, pc_is_desk):
    pair = Pair(lab, windows.host, windows.end, pc_is_desk)
    desk, stage, key = pair.desk, pair.stage, lab.path("舞台 key.key")
    desk.start()
    code = desk.ask("invite", "--name", "Bühne 舞台", "--universes", "sacn:1-200")["code"]
    stage.command("join", "--outside", "out0", code, key)
    stage.options.update(key=key, name=None)
    stage.start()
    pair.linked()
    assert "Bühne 舞台" in desk.links()

    desk.command("revoke", "Bühne 舞台")
    stage.wait_for_alarm("revoked")
    desk.stop()
    desk.start()
    desk.wait_for_drops("revoked")
    pair.node.take()
    pair.console.send(pair.look(2), "127.0.0.2", packets.SACN_PORT)
    assert not desk.links() and pair.look(2) not in pair.node.received()


def test_the_manuals_command_the_page_and_doctor(lab, windows):
    pair = Pair(lab, windows.host, windows.end)
    pair.desk.options.update(outside=None, peer=LINUX, http=8080)
    pair.start()
    pair.wait_for_light(packets.sacn_group(1), pair.multicast_console("127.0.0.1"))
    assert "127.0.0.1:8080" in pair.desk.command("page").stdout
    with windows.host.entered():
        page = build_opener(ProxyHandler({})).open("http://127.0.0.1:8080/").read()
    assert b"<title>" in page
    report = windows.run("doctor", *flags(**pair.desk.options), check=False).stdout
    assert "answers, and takes this key" in report and "Faults: 0" in report, report
    second = pair.desk.run()
    assert second.returncode == 1 and "already running" in second.stderr


def test_a_console_on_the_pc_finds_a_node_and_hears_no_echo(lab, windows):
    Pair(lab, windows.host, windows.end).find_node_and_play_artnet()


def test_plain_levels_do_not_follow_the_default_route_to_the_outside(lab, template):
    rig = Rig(lab, udp_send=[EVERYONE, INSIDE_BROADCAST, GROUP])
    rig.stage = Windows(rig.pc, template).boot().end(rig.pc, **rig.stage.options)
    inside = Tap(rig.node)
    rig.start().assert_lights(rig.node)
    until(lambda: {udp.destination for udp in inside.datagrams(packets.SACN_PORT)}
          == {EVERYONE, INSIDE_BROADCAST, GROUP}, "levels for each address")
    rig.pc.ip("link del in0")
    rig.stage.wait_for_alarm("inside_down")
    rig.assert_nothing_left_in_the_clear()


def test_two_gateways_on_one_pc_do_not_seal_each_others_multicast(windows):
    assert_two_gateways_seal_only_the_consoles_multicast(windows.host, windows.end)


def test_send_reaches_watch(windows):
    place = ["--universes", "sacn:7"]
    watch = windows.host.start(*windows.program, "watch", *place, "--listen", "127.0.0.1")
    windows.host.start(*windows.program, "send", *place, "--to", "127.0.0.1", "--pattern", "steady",
                       "--level", "50", "--for", "100s", name="send")
    watch.wait_for_log("1-512@50")


def test_a_backup_is_restored_in_the_default_state_folder(lab, windows):
    pair = Pair(lab, windows.host, windows.end).start()
    pair.desk.command("backup", "desk.backup")
    windows.run("restore", "desk.backup")
    assert list(windows.drive.glob("users/*/AppData/Local/dmxseal/*.db"))
    assert "stage" in windows.run("history").stdout
