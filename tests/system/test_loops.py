"""Spare cables and hot pairs."""
import collections

import pytest

from harness.packets import ARTNET_PORT
from harness.show import CONSOLE, Show
from harness.traffic import Endpoint, Stream
from harness.waiting import until


def assert_steady(stream):
    """Waits for twenty packets in a row to arrive exactly once, as they do when all is settled."""
    def steady():
        wanted = stream.wait_for_sent(20)
        stream.wait_for_light()
        return [number for number in stream.numbers() if number in wanted] == list(wanted)
    until(steady, "levels with no gap and no duplicate")


def test_a_spare_cable_makes_no_storm_and_light_goes_on_when_it_is_pulled(lab):
    show = Show(lab).start()
    streams = [show.multicast(interval=0.023), show.unicast(interval=0.023)]
    for stream in streams:
        stream.wait_for_light()
    show.silence_node()

    show.plug_spare_cable()
    until(lambda: "loop" in show.desk.alarms() | show.stage.alarms(), "the loop alarm")
    for stream in streams:
        assert_steady(stream)

    show.pull_spare_cable()
    for stream in streams:
        assert_steady(stream)
        # How many packets are doubled depends on this machine's speed, but none goes round again.
        assert max(collections.Counter(stream.numbers()).values()) <= 3
    for gateway in show.desk, show.stage:
        gateway.wait_for_alarm("loop", raised=False)


@pytest.mark.parametrize("failure", ["dies", "loses_its_outside_cable"])
@pytest.mark.parametrize("side", ["desk", "stage", "devices"])
def test_the_standby_of_a_hot_pair_takes_over(lab, side, failure):
    show = Show(lab)
    first, lan = (show.desk, show.desk_lan) if side == "desk" else (show.stage, show.stage_lan)
    pair = [first, show.gateway("twin", lan)]
    if side == "devices":
        for gateway in pair:
            gateway.options["key"] = show.issue(gateway.name, "all", send="artnet:7",
                                                addresses="10.0.0.2")
    for gateway in show.desk, show.stage, pair[1]:
        gateway.start()
    active, standby = show.settled_pair(pair)
    assert "standby" in standby.alarms() and "loop" not in standby.alarms() | active.alarms()

    # The unicast streams leave one end silent, so only the gateway can correct the switch.
    streams = [show.multicast(), show.unicast()]
    if side != "desk":
        for stream in streams:
            assert_steady(stream)
            stream.stop()
        streams = [Stream(show.node, Endpoint(show.console, ARTNET_PORT), 7, CONSOLE, True)]
    for stream in streams:
        assert_steady(stream)
    show.silence_node()
    active, standby = show.settled_pair(pair)

    if failure == "dies":
        active.kill()
    else:
        show.outside.ip(f"link set {active.host.outside_port} down")
    standby.wait_for(lambda status: not status["standby"], "taking over")
    for stream in streams:
        assert_steady(stream)
    assert_steady(show.multicast(2))
    assert_steady(show.unicast(2))
