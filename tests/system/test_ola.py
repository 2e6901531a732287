"""Unmodified OLA at both ends: two consoles and two nodes, with two gateways between them."""
import types

import pytest

from harness.ola import DUMMY_UIDS, Ola
from harness.show import NODE, Show
from harness.waiting import until

ARTNET_UNIVERSE, SACN_UNIVERSE = 1, 2
SECOND_NODE = "10.0.0.4"
both_protocols = pytest.mark.parametrize("universe", [ARTNET_UNIVERSE, SACN_UNIVERSE],
                                         ids=["artnet", "sacn"])


@pytest.fixture(scope="module")
def rig(shared_lab):
    show = Show(shared_lab).start()
    node = Ola(show.node).as_node()
    Ola(show.gear("second_node", show.stage_lan, SECOND_NODE), fixtures=False).as_node()
    consoles = [Ola(host, fixtures=False).as_console()
                for host in (show.console, show.gear("backup", show.desk_lan, "10.0.0.3"))]
    return types.SimpleNamespace(show=show, consoles=consoles,
                                 looks=node.record(ARTNET_UNIVERSE, SACN_UNIVERSE))


def test_each_console_lists_each_node_by_its_own_address(rig):
    for console in rig.consoles:
        until(lambda: console.nodes() >= {NODE, SECOND_NODE}, "replies to ArtPoll")


@both_protocols
def test_levels_arrive(rig, universe):
    def arrived():
        rig.consoles[0].play(universe, [1, 2, 3, 4])
        rig.consoles[1].play(universe, [0, 0, 0, 0])
        return (universe, [1, 2, 3, 4]) in rig.looks()
    until(arrived, "levels")


@both_protocols
def test_two_consoles_merge_without_flicker(rig, universe):
    merged = [200, 100, 0, 0]

    def play_and_list_looks():
        rig.consoles[0].play(universe, [200, 0, 0, 0])
        rig.consoles[1].play(universe, [0, 100, 0, 0])
        looks = [levels for number, levels in rig.looks()[earlier:] if number == universe]
        return looks[looks.index(merged):] if merged in looks else []
    earlier = len(rig.looks())
    until(lambda: len(play_and_list_looks()) >= 40, "forty looks after the first merged one")
    assert all(look == merged for look in play_and_list_looks())


def test_rdm_discovery_get_and_set(rig):
    console = rig.consoles[0]
    until(lambda: console.discover() == DUMMY_UIDS, "all six fixtures")
    assert "DMX Address: 1\n" in console.rdm_get(DUMMY_UIDS[0], "dmx_start_address")
    console.rdm_set(DUMMY_UIDS[0], "dmx_start_address", 42)
    assert "DMX Address: 42\n" in console.rdm_get(DUMMY_UIDS[0], "dmx_start_address")
