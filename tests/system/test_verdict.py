"""Promise P9: the verdict is ok only while every member is there and gets its levels."""
import json
import random
import re
import shlex
import time

import pytest

from harness import packets
from harness.gateway import issue, keygen
from harness.members import Crowd
from harness.show import NODE, STAGE_OUTSIDE, Show
from harness.traffic import Endpoint, Stream
from harness.waiting import until

CLOCK_TIME = r"\d\d:\d\d:\d\d"


def device_show(lab, universes="sacn:1-2", wired=False, **rights):
    show = Show(lab, wired)
    show.stage.options["key"] = show.issue("stage", universes, **rights)
    return show


def wait_for_verdict(gateway, severity, pattern=""):
    """Returns the status."""
    def fits(status):
        verdict = status["verdict"]
        return verdict["severity"] == severity and re.search(pattern, verdict["text"]) and status
    return gateway.wait_for(fits, f"the verdict {severity}: {pattern}")


def member(status, name):
    row, = (row for row in status["rig"] if row["name"] == name and row["state"] != "away")
    return row


def test_a_dead_stage_is_a_fault_until_it_returns_or_is_retired_also_after_a_restart(lab):
    show = device_show(lab, "sacn:1-8").start()
    desk, stage = show.desk, show.stage
    other = show.gateway("other", lab.switch("other_lan")).start()
    show.multicast(1), show.multicast(9)
    status = wait_for_verdict(desk, "ok", "All is well: 2 universes live, 2 links up.")
    assert [(row["name"], row["state"], row["gets_levels"]) for row in status["rig"]] == [
        ("other", "lit", True), ("stage", "lit", True)]
    for gateway in stage, other:
        wait_for_verdict(gateway, "ok")

    stage.kill()
    died = time.time()
    missing = f"'stage' at {STAGE_OUTSIDE}:26454 has been missing since {CLOCK_TIME}"
    row = wait_for_verdict(desk, "fault", missing)["rig"][0]
    assert (row["name"], row["state"], row["gets_levels"]) == ("stage", "missing", False)
    assert row["since"] <= died
    assert re.match(missing, desk.command("status").stdout)

    desk.stop()
    desk.start()
    assert desk.status()["verdict"]["severity"] != "ok"
    rows = wait_for_verdict(desk, "fault", missing)["rig"]
    assert [each["since"] for each in rows if each["name"] == "stage"] == [row["since"]]
    listing = desk.command("rig").stdout
    assert re.search(rf"^stage +expected +NO +0\.\S+ +\S+ {CLOCK_TIME} +reads sacn:1-8\n"
                     rf"  fault: {missing}", listing, re.M), listing
    assert re.search(r"^other +expected +yes +0\.\S+ +now +full member$", listing, re.M), listing
    assert json.loads(desk.command("rig", "--json").stdout)["rig"][0]["id"] == row["id"]

    stage.start()
    wait_for_verdict(desk, "ok")
    until(lambda: re.search(f"{missing}(?s:.*)'stage' .* gets its levels",
                            desk.command("history", "--member", "stage").stdout), "the history")
    stage.kill()
    wait_for_verdict(desk, "fault", missing)
    desk.command("retire", "stage")
    status = wait_for_verdict(desk, "ok")
    assert status["alarms"] == [] and status["rig"][-1]["standing"] == "retired"


def test_80_dead_nodes_of_98_are_counted_and_named(lab):
    show = Show(lab)
    desk = show.desk.start()
    Crowd(show, 18)
    dying = Crowd(show, 80, name="dying")
    desk.wait_for_links(98)
    dying.process.kill()
    status = wait_for_verdict(desk, "fault", f"80 of 98 members have been missing.* since "
                                             f"{CLOCK_TIME}: 'device .* and 76 more")
    assert status["totals"]["rig"]["fault"] == 80
    assert [row["state"] for row in status["rig"][:80]] == ["missing"] * 80


def test_a_stage_that_does_not_hear_the_desk_is_named_with_or_without_a_link(lab):
    show = device_show(lab, wired=True).start()
    show.multicast()
    wait_for_verdict(show.desk, "ok")
    show.stage.host.ip(f"neighbour replace {show.desk.host.outside_address} lladdr "
                       f"{show.desk.host.mac('out0').hex(':')} dev out0")
    with show.wire.holding(lambda passage: passage.side == 0):
        wait_for_verdict(show.desk, "fault", "'stage' .* does not hear us")
        show.desk.stop()  # The link ends after 30 s anyway.
        show.desk.start()
        assert not wait_for_verdict(show.desk, "fault", "'stage' .* does not hear us")["links"]
    wait_for_verdict(show.desk, "ok")


@pytest.mark.long
def test_a_deaf_stage_is_not_called_missing_when_its_link_ends(lab):
    show = device_show(lab, wired=True).start()
    show.multicast()
    wait_for_verdict(show.desk, "ok")
    show.stage.host.ip(f"neighbour replace {show.desk.host.outside_address} lladdr "
                       f"{show.desk.host.mac('out0').hex(':')} dev out0")
    with show.wire.holding(lambda passage: passage.side == 0):
        wait_for_verdict(show.desk, "fault", "does not hear us")
        until(lambda: not show.desk.status()["links"], "the link to end", timeout=60)
        wait_for_verdict(show.desk, "fault", "does not hear us")
    assert "has been missing" not in show.desk.command("history").stdout


def test_a_lit_stage_does_not_miss_a_replaced_desk_and_a_desk_alone_is_not_well(lab):
    show = device_show(lab).start()
    show.multicast()
    show.desk.kill()
    new = show.gateway("new", show.desk_lan).start()
    show.stage.wait_for(lambda status: status["totals"]["links"]["lost"], "the old link to be lost")
    wait_for_verdict(new, "ok")
    assert show.stage.status()["verdict"]["severity"] != "fault"

    show.stage.kill()
    wait_for_verdict(new, "fault")
    new.command("retire", "stage")
    wait_for_verdict(new, "warning", "no member is linked")


def test_a_stage_that_restarts_at_once_is_not_called_deaf(lab):
    show = device_show(lab).start()
    show.multicast()
    show.desk.wait_for(lambda status: status["links"][0]["up_ms"] > 2500, "a link of some age")
    old, texts = show.desk.links()["stage"]["instance"], set()

    def is_back():
        status = show.desk.status()
        texts.add(status["verdict"]["text"])
        return status["verdict"]["severity"] == "ok" and status["links"][0]["instance"] != old

    show.stage.kill()
    show.stage.start(wait=False)
    until(is_back, "its new link")
    assert not [text for text in texts if "does not hear us" in text]


def test_a_device_that_is_left_with_no_levels_is_named(lab):
    show = device_show(lab).start()
    wait_for_verdict(show.desk, "warning", "no levels arrive")
    show.multicast(5)
    status = wait_for_verdict(show.desk, "warning", "'stage' .* gets no levels: it may read "
                                                    "sacn:1-2, and what is being sent is sacn:5.")
    assert member(status, "stage")["gets_levels"] is False
    its_own = show.multicast(2)
    assert wait_for_verdict(show.desk, "ok")["alarms"] == []
    its_own.stop()
    wait_for_verdict(show.desk, "warning", "1 of 2 universes went silent. 'stage' .* gets no lev")


def test_a_stage_does_not_miss_a_universe_that_its_rights_no_longer_cover(lab):
    show = device_show(lab, "sacn:1-3").start()
    streams = [show.multicast(universe) for universe in (1, 2, 3)]
    wait_for_verdict(show.stage, "ok", "3 universes live")
    streams[2].stop()
    wait_for_verdict(show.stage, "warning", "1 of 3 universes went silent")
    until(lambda: "sacn:3 went silent" in show.stage.command("history").stdout, "its record")
    show.desk.command("rights", "stage", "--universes", "sacn:1")
    status = wait_for_verdict(show.stage, "ok", "1 universe live")
    assert [row["universe"] for row in status["universes"]] == [1]

    streams[0].stop()
    history = until(lambda: re.search("(?s).*sacn:1 went silent",
                                      show.stage.command("history").stdout), "the history")[0]
    assert re.findall(r"\S+(?= went silent)|Levels are back", history) == ["sacn:3", "sacn:1"]


def test_a_link_that_loses_levels_is_named_at_both_ends(lab):
    show = device_show(lab, wired=True)
    chance = random.Random(1)
    with show.wire.holding(lambda passage: passage.side == 0 and 600 < len(passage.frame) < 1000
                           and chance.random() < 0.41):
        show.start().multicast()
        for gateway, words in (show.desk, "to 'stage'"), (show.stage, "from 'desk'"):
            wait_for_verdict(gateway, "warning", f"link {words} .* has lost (3[3-9]|4.)% of its")


def test_a_gateway_that_refuses_its_own_gear_says_so_at_both_ends(lab):
    show = device_show(lab, send="sacn:7").start()
    show.multicast()
    wait_for_verdict(show.desk, "ok")
    wing = Stream(show.node, Endpoint(show.console, packets.SACN_PORT, [packets.sacn_group(9)]), 9)
    words = (f"refuses levels for sacn:9 from its gear at {NODE}: its key lacks the right to send "
             f"sacn:9 and that address. .*: (dmxseal rights stage --send sacn:7,9 --addresses "
             f"{NODE})$")
    wait_for_verdict(show.stage, "warning", f"^This gateway {words}")
    text = wait_for_verdict(show.desk, "warning", f"^'stage' at .* {words}")["verdict"]["text"]
    assert not wing.numbers()
    show.desk.command(*shlex.split(re.search(words, text)[1])[1:])
    wing.wait_for_light()
    for gateway in show.desk, show.stage:
        wait_for_verdict(gateway, "ok")


def test_a_stages_own_trouble_reaches_the_desk(lab):
    show = device_show(lab).start()
    show.multicast()
    wait_for_verdict(show.desk, "ok")
    show.stage_lan.ip(f"link set {show.stage.host.inside_port} down")
    wait_for_verdict(show.desk, "fault", "'stage' .* has had its inside down")
    show.stage_lan.ip(f"link set {show.stage.host.inside_port} up")
    show.stage.command("lock")
    show.desk.wait_for(lambda status: member(status, "stage")["locked"], "the stage's lock")
    wait_for_verdict(show.desk, "ok")


def test_a_pair_is_well_with_a_standby_and_only_warns_of_a_dead_gateway(lab):
    show = Show(lab).start()
    twin = show.gateway("twin", show.stage_lan).start()
    show.multicast()
    active, standby = show.settled_pair([show.stage, twin])
    show.desk.wait_for(lambda status: status["verdict"]["severity"] == "ok" and any(
        row["state"] == "standby" for row in status["rig"]), "an ok verdict with a standby")
    active.kill()
    status = wait_for_verdict(show.desk, "warning", f"'{active.name}' .* has been missing .* The "
                                                    "other gateway of its pair serves")
    assert member(status, standby.name)["gets_levels"]


@pytest.mark.parametrize("end", ["desk", "stage"])
def test_a_standby_is_well_while_the_stage_is_lit_and_only_then(lab, end):
    show = device_show(lab).start()
    twin = (show.gateway("twin", show.desk_lan) if end == "desk" else
            show.gateway("twin", show.stage_lan, key=show.issue("twin", "sacn:1-2"))).start()
    levels = show.multicast()
    _, standby = show.settled_pair([getattr(show, end), twin])
    wait_for_verdict(standby, "ok", "^Standing by: .* says that all is well")
    levels.stop()
    wait_for_verdict(standby, "warning", "^Standing by: .* does not say that all is well")


def test_unicast_for_a_silent_node_lights_only_its_own_stage(lab):
    show = Show(lab)
    show.silence_node()
    show.start()
    show.unicast().wait_for_light()
    for gateway in show.desk, show.stage:
        wait_for_verdict(gateway, "ok")

    show.node.sysctl("ipv4/conf/eth0/arp_ignore", 8)  # So the desk has to go on guessing.
    other = show.gateway("other", lab.switch("other_lan")).start()
    wait_for_verdict(other, "warning", "all are unicast to gear that does not answer")
    status = wait_for_verdict(show.desk, "warning", "'other' .* not to an address behind it")
    assert member(status, "stage")["state"] == "lit"


def test_a_guest_may_leave(lab):
    show = device_show(lab).start()
    key = show.issue("guest", "sacn:1", expires="6h")
    guest = show.gateway("guest", lab.switch("guest_lan"), key=key).start()
    show.multicast()
    wait_for_verdict(show.desk, "ok", "2 links up")
    guest.kill()
    status = show.desk.wait_for(
        lambda status: any(link["state"] == "lost" for link in status["links"]) and status,
        "the guest's link to be lost")
    assert (status["verdict"]["severity"], status["alarms"]) == ("ok", [])


def test_a_change_of_the_show_key_names_who_has_not_moved_even_if_it_is_off(lab):
    show = device_show(lab).start()
    show.multicast()
    wait_for_verdict(show.desk, "ok")
    new = keygen(show.outside, "new")
    for gateway in show.stage, show.desk:
        gateway.stop()
    show.desk.options["key"] = [new, show.key]
    show.desk.start().wait_for_alarm("old_key")
    status = show.desk.status()
    assert status["keys"][1]["not_moved"] == ["stage"] and member(status, "stage")["old_key"]
    assert re.search("Old key: .* still needed by stage\n(?s:.*)'stage' .* has not moved",
                     show.desk.command("status").stdout)

    show.stage.options["key"] = issue(show.outside, new, "stage", "sacn:1-2", file="moved")
    show.stage.start()
    assert wait_for_verdict(show.desk, "ok")["keys"][1]["not_moved"] == []


def test_rig_says_when_no_gateway_runs(lab):
    done = Show(lab).desk.command("rig", check=False)
    assert done.returncode == 1 and "no gateway" in done.stderr
