"""Switches that snoop on IGMP and MLD, with timers short enough to run out during a test."""
import time

import pytest

from harness.packets import SACN_PORT
from harness.show import Show
from harness.traffic import Tap

MEMBERSHIP_SECONDS = 3
# Linux counts these in hundredths of a second.
SNOOPING = (f"mcast_snooping 1 mcast_membership_interval {MEMBERSHIP_SECONDS * 100} "
            "mcast_query_interval 100 mcast_startup_query_interval 100 "
            "mcast_query_response_interval 30")


def assert_light_outlasts_the_timers(streams):
    firsts = [stream.wait_for_light() for stream in streams]
    time.sleep(MEMBERSHIP_SECONDS + 0.5)
    for stream, first in zip(streams, firsts):
        stream.assert_unbroken_since(first)


@pytest.mark.parametrize("querier", ["nowhere", "desk_lan", "stage_lan"])
@pytest.mark.parametrize("role", ["full", "device"])
def test_sacn_crosses_snooping_switches(lab, role, querier):
    show = Show(lab, lan=SNOOPING)
    if role == "device":
        show.stage.options["key"] = show.issue("stage", "sacn:1-2")
    streams = [show.multicast(1, interval=0.023), show.multicast(2, version=6, interval=0.023)]
    if querier != "nowhere":
        getattr(show, querier).ip("link set br0 type bridge mcast_querier 1")
        bystander = Tap(show.gear("bystander", getattr(show, querier), "10.0.0.9"))
    show.start()
    assert_light_outlasts_the_timers(streams)

    for gateway in show.desk, show.stage:
        gateway.kill()
        gateway.start()
        for stream in streams:
            stream.wait_for_light()
    if querier != "nowhere":
        bystander.take()
    assert_light_outlasts_the_timers(streams)
    if querier != "nowhere":
        assert not bystander.datagrams(SACN_PORT), "the switch floods, so this test shows nothing"
