"""Plain levels from --udp-send leave by the outside only for a receiver that the user named there.

The stage has a UDP inside, and its default route leads out of the outside, as on most machines.
"""
import pytest

from harness.gateway import PORT
from harness.packets import SACN_PORT, sacn_group
from harness.show import DESK_OUTSIDE, NODE, STAGE_OUTSIDE, Show
from harness.traffic import Endpoint, Stream, Tap

GROUP, EVERYONE = sacn_group(1), "255.255.255.255"
INSIDE_BROADCAST, OUTSIDE_BROADCAST = "10.255.255.255", "192.168.77.255"


class Rig(Show):
    def __init__(self, lab, **stage_options):
        super().__init__(lab)
        self.pc = self.stage.host
        self.stage.options.update(inside=None, peer=DESK_OUTSIDE, **stage_options)
        self.pc.add_address("10.0.0.9/8", "in0")
        self.pc.ip(f"route add default via {DESK_OUTSIDE}")
        self.leaving = Tap(self.pc, "out0", outgoing=True)

    def assert_lights(self, host, interface="eth0"):
        listener = Endpoint(host, SACN_PORT, groups=[GROUP], interface=interface)
        Stream(self.console, listener, to=GROUP).wait_for_light()

    def assert_nothing_left_in_the_clear(self):
        assert not self.leaving.datagrams(SACN_PORT), "plain levels left by the outside"


@pytest.mark.parametrize("to", [GROUP, EVERYONE, INSIDE_BROADCAST])
@pytest.mark.parametrize("outside", [{}, {"outside": None, "listen": f"{STAGE_OUTSIDE}:{PORT}"}],
                         ids=["named", "by_address"])
def test_a_group_or_a_broadcast_lights_the_inside_and_not_the_outside(lab, to, outside):
    rig = Rig(lab, udp_send=to, **outside).start()
    rig.assert_lights(rig.node)
    rig.assert_nothing_left_in_the_clear()


@pytest.mark.parametrize("to, outside", [
    (GROUP, {}), (EVERYONE, {}), (OUTSIDE_BROADCAST, {}), (INSIDE_BROADCAST, {}),
    (GROUP, {"outside": None, "listen": PORT}), (EVERYONE, {"outside": None, "listen": PORT})])
def test_with_no_way_in_only_software_on_the_machine_hears_it(lab, to, outside):
    rig = Rig(lab, udp_send=to, **outside)
    rig.pc.ip("link del in0")
    rig.start().assert_lights(rig.pc, "out0")
    rig.assert_nothing_left_in_the_clear()
    rig.stage.process.wait_for_log("only this machine")


@pytest.mark.parametrize("to", [GROUP, INSIDE_BROADCAST])
@pytest.mark.parametrize("loss", ["link set in0 down", "link del in0"])
def test_losing_the_inside_does_not_turn_the_levels_outward(lab, to, loss):
    rig = Rig(lab, udp_send=to)
    rig.pc.ip("route add 224.0.0.0/4 dev in0")
    rig.start().assert_lights(rig.node)
    rig.pc.ip(loss)
    rig.assert_lights(rig.pc, "out0")
    rig.assert_nothing_left_in_the_clear()


@pytest.mark.parametrize("to", [NODE, GROUP, INSIDE_BROADCAST])
def test_an_inside_that_is_lost_is_a_fault_at_both_ends_and_leaks_nothing(lab, to):
    rig = Rig(lab, udp_send=to).start()
    stream = rig.multicast()
    port = rig.pc.inside_port

    def wait_for_verdict(severity):
        for gateway in rig.desk, rig.stage:
            gateway.wait_for(lambda status: status["verdict"]["severity"] == severity, severity)

    for host, loss, cure in ((rig.stage_lan, f"link set {port} down", f"link set {port} up"),
                             (rig.pc, "link set in0 down", "link set in0 up"),
                             (rig.pc, "address flush in0", "address add 10.0.0.9/8 brd + dev in0")):
        wait_for_verdict("ok")
        host.ip(loss)
        wait_for_verdict("fault")
        assert f"Nothing reaches {to}" in rig.stage.status()["verdict"]["text"]
        stream.wait_for_sent(10)
        rig.assert_nothing_left_in_the_clear()
        host.ip(cure)
        stream.wait_for_light()


def test_a_stage_that_has_nowhere_to_send_is_not_well(lab):
    rig = Rig(lab, udp_listen="127.0.0.2")
    rig.stage.options["key"] = rig.issue("stage", "sacn:1")
    rig.start().multicast()
    rig.desk.wait_for_alarm("member_alarm")
    assert "no --udp-send" in rig.stage.status()["verdict"]["text"]


def test_a_route_chooses_among_several_inside_networks(lab):
    rig = Rig(lab, udp_send=GROUP)
    lab.switch("office").plug(rig.pc, "office0", "172.16.0.1/24")
    office = Tap(rig.pc, "office0", outgoing=True)
    rig.pc.ip("route add 224.0.0.0/4 dev in0")
    rig.start().assert_lights(rig.node)
    assert not office.datagrams(SACN_PORT)


def test_a_receiver_that_is_named_on_the_outside_is_served(lab):
    rig = Rig(lab)
    receiver = rig.outsider("receiver")
    rig.stage.options["udp_send"] = receiver.outside_address
    rig.start().assert_lights(receiver, "out0")
