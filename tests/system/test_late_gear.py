"""Gear that is switched on after the console has begun to send to it."""
from harness.show import NODE, Show
from harness.waiting import until


def test_a_late_node_behind_a_device_key_gets_unicast_and_is_learned(lab):
    show = Show(lab)
    show.stage.options["key"] = show.issue("stage", "artnet:1", addresses=NODE)
    show.node.ip("link set eth0 down")
    show.console.sysctl("ipv4/neigh/eth0/base_reachable_time_ms", 1000)
    show.console.sysctl("ipv4/neigh/eth0/delay_first_probe_time", 1)
    stream = show.start().unicast()

    def arp_entry():
        return show.console.run("ip", "neighbour", "show", NODE).stdout

    until(lambda: "lladdr" in arp_entry(), "the desk to answer for the absent node")
    show.node.ip("link set eth0 up")
    stream.wait_for_light()
    until(lambda: show.node.mac().hex(":") in arp_entry(), "the node's real MAC address")
    assert "device_violation" not in show.desk.alarms()
