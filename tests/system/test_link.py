"""Two gateways find each other, report what they do, and keep the show going (P8)."""
import json
import shutil

import pytest

from harness import packets
from harness.gateway import PROGRAM, Gateway, keygen
from harness.ola import NOBODY
from harness.packets import ARTNET_PORT, SACN_PORT
from harness.show import CONSOLE, NODE, STAGE_OUTSIDE, Show
from harness.traffic import Endpoint, Stream
from harness.waiting import until


def test_two_gateways_need_only_a_key_and_two_interfaces(lab):
    show = Show(lab, max_age=None).start()
    for gateway in show.desk, show.stage:
        assert gateway.host.ip("route show default") == ""
        assert "inet " not in gateway.host.ip("address show dev in0")
    show.multicast().wait_for_light()
    show.unicast().wait_for_light()
    Stream(show.node, Endpoint(show.console, ARTNET_PORT), 7, CONSOLE, True).wait_for_light()


def test_status_shows_links_universes_and_drops(lab):
    show = Show(lab).start()
    show.multicast(universe=31).wait_for_light()
    show.unicast(universe=42).wait_for_light()
    for gateway, origin in (show.desk, "inside"), (show.stage, "link"):
        status = json.loads(gateway.command("status", "--json").stdout)
        assert {(row["protocol"], row["universe"], row["from"], row["source"])
                for row in status["universes"]} == {("sacn", 31, origin, CONSOLE),
                                                    ("artnet", 42, origin, CONSOLE)}
        assert status["drops"]["bad_tag"] == 0
        gateway.wait_for(lambda status: status["alarms"] == [], "no alarm")
    words = show.desk.command("status").stdout
    assert all(word in words for word in ("stage", STAGE_OUTSIDE, "31", "42"))


def test_three_sites_each_get_every_frame_once(lab):
    show = Show(lab).start()
    lan = lab.switch("third_lan")
    third = show.gateway("third", lan).start()
    for gateway in show.desk, show.stage, third:
        gateway.wait_for_links(2)
    streams = [show.multicast(1), show.multicast(2, show.gear("far", lan, "10.0.0.3"))]
    for stream in streams:
        first = stream.wait_for_light()
        stream.wait_for_sent(20)
        stream.assert_unbroken_since(first)


def test_no_frame_is_lost_across_rekeys(lab):
    show = Show(lab, wired=True, rekey="150ms").start()
    show.wire.delay = 0.01  # So that frames are in flight at every step of a handshake.
    streams = [show.multicast(interval=0.003),
               Stream(show.node, Endpoint(show.console, ARTNET_PORT), 7, CONSOLE, True, 0.003)]
    firsts = [stream.wait_for_light() for stream in streams]
    rekeys = show.desk.status()["links"][0]["rekeys"]
    show.desk.wait_for(lambda status: status["links"][0]["rekeys"] >= rekeys + 8, "eight rekeys")
    for stream, first in zip(streams, firsts):
        stream.assert_unbroken_since(first)


@pytest.mark.parametrize("victim", ["desk", "stage"])
@pytest.mark.parametrize("role", ["full", "device"])
def test_light_returns_after_a_kill_also_to_a_silent_node(lab, role, victim):
    show = Show(lab)
    if role == "device":
        show.stage.options["key"] = show.issue("stage", "sacn:1,artnet:1", addresses=NODE)
    show.start()
    streams = [show.multicast(), show.unicast()]
    for stream in streams:
        stream.wait_for_light()
    show.silence_node()
    for _ in range(2):
        getattr(show, victim).kill()
        getattr(show, victim).start()
        for stream in streams:
            stream.wait_for_light()
    for stream in streams:
        numbers = stream.numbers()
        assert numbers == sorted(set(numbers))


def test_the_udp_inside_port_needs_no_privileges(lab):
    host = lab.host("laptop")
    key = keygen(host)
    program = shutil.copy(PROGRAM, lab.folder)  # The build folder may be closed to that user.
    shutil.chown(key, NOBODY)
    lab.path("home").mkdir()
    shutil.chown(lab.path("home"), NOBODY)
    for name, ours, theirs in ("desk", 1, 2), ("stage", 2, 1):
        gateway = Gateway(host, key=key, name=name, state=lab.path("home") / name,
                          listen=f"127.0.0.1:700{ours}", peer=f"127.0.0.1:700{theirs}",
                          udp_listen=f"127.0.1.{ours}", udp_send=f"127.0.2.{ours}")
        gateway.program = [program]
        gateway.start(user=NOBODY)
    sender = Endpoint(host, interface="lo")
    for ours, theirs in (1, 2), (2, 1):
        for port, payload in (ARTNET_PORT, packets.art_poll()), (SACN_PORT, packets.sacn(1, [7])):
            listener = Endpoint(host, port, interface="lo", address=f"127.0.2.{theirs}")
            until(lambda: sender.send(payload, f"127.0.1.{ours}", port) or listener.received(),
                  f"port {port} to cross")
            assert set(listener.received()) == {payload}


def test_a_udp_inside_port_and_an_ethernet_one_carry_each_others_levels(lab):
    show = Show(lab)
    desk = show.desk.host
    show.desk.options.update(inside=None, udp_listen="127.0.1.1", udp_send="127.0.2.1",
                             udp_source="10.0.0.9")
    show.start()
    sender = Endpoint(desk, interface="lo")
    node = Endpoint(show.node, SACN_PORT, [packets.sacn_group(1)])
    until(lambda: sender.send(packets.sacn(1, [7]), "127.0.1.1", SACN_PORT) or node.received(),
          "sACN on its group")
    assert node.arrivals()[0][1:] == (packets.sacn(1, [7]), "10.0.0.9")

    listener = Endpoint(desk, ARTNET_PORT, interface="lo", address="127.0.2.1")
    Stream(show.node, listener, 3, "10.0.0.9", artnet=True).wait_for_light()
    assert NODE in {row["source"] for row in show.desk.status()["universes"]}
