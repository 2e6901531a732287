"""The package in stock Debian, set up as docs/deploying.md says for a Pi with one port.

    console --- desk ===== outside ===== VLAN 10 [ guest ] VLAN 20 --- stage_lan --- node

Booting is slow, so the tests share one guest and run in this order. The first ones use the manual's
config, the later ones bring their own, and the last leaves the disk read-only.
"""
import contextlib
import json
import re

import pytest

from guest import UNTAGGED, Guest, Trunk
from harness import ROOT, packets
from harness.gateway import PROGRAM
from harness.lab import Lab
from harness.show import CONSOLE, Show
from harness.traffic import Endpoint, Stream, Tap
from harness.waiting import until

NODE = "10.0.0.21"
MAIN_PID = "$(systemctl show --value --property MainPID dmxseal)"
FRAME_SECONDS = 1 / 44


def printed(heading, language="sh"):
    """The first block in that language under a heading of the manual."""
    section = (ROOT / "docs/deploying.md").read_text().split(f"# {heading}\n")[1]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]


@contextlib.contextmanager
def playing(stream):
    """The lab outlasts each test, so a stream and its listener must end sooner."""
    with stream.listener.socket:
        try:
            yield stream
        finally:
            stream.stop()


class Rig(Show):
    """A Show whose stage gateway is the guest's service."""

    def __init__(self, lab):
        super().__init__(lab)
        self.stage.host.ip("link delete out0", "link delete in0")
        self.node.ip("address flush dev eth0")
        self.node.add_address(f"{NODE}/8")
        self.key.unlink()
        at_desk = printed("Deploying gateways").split("scp ")[0]
        self.desk.host.run("sh", "-ec", f"PATH={PROGRAM.parent}\n{at_desk}")
        self.desk.start()
        self.trunk = Trunk(lab, self.outside, self.stage_lan)
        self.assign_vlans()
        self.guest = Guest(lab, self.trunk.plug)
        self.stranger = self.outsider("stranger")

    def assign_vlans(self, outside=10, inside=20):
        self.trunk.assign({outside: self.outside, inside: self.stage_lan})

    def follow_the_manual(self):
        package, = (ROOT / "build/package").glob("dmxseal_*.deb")
        config = printed("A Raspberry Pi with one port", "ini")
        service = printed("Running as a service").replace("show.key", "stage.key")
        self.guest.put("dmxseal.deb", package.read_bytes())
        self.guest.put("stage.key", self.lab.path("stage.key").read_bytes())
        self.guest.put("manual.conf", config.encode())
        self.guest.run("apt install --yes ./dmxseal.deb")
        self.guest.run(printed("A Raspberry Pi with one port"))
        # The last command, `status`, fails until there is a link.
        self.guest.run(f"export SUDO_EDITOR='cp /root/manual.conf'\n{service.strip()} || true")

    def restart_with(self, **options):
        """Runs the service with the show key, so that whatever it seals reaches the console.

        That makes the guest another member, which would miss the device that it was."""
        lines = [f"{name} = {value}\n" for name, value in {"key": "show.key", **options}.items()]
        self.guest.put("/etc/dmxseal/show.key", self.key.read_bytes())
        self.guest.run("cat >/etc/dmxseal/gateway.conf; systemctl restart dmxseal",
                       "".join(lines).encode())
        self.desk.command("retire", "stage")

    def status(self):
        return json.loads(self.guest.run("dmxseal status --json", check=False))

    def wait_for_alarms(self, *codes):
        until(lambda: {alarm["code"] for alarm in self.status()["alarms"]} == set(codes),
              f"the guest's alarms to be {codes}", interval=1)

    def wait_for_light(self):
        with (playing(self.multicast(interval=FRAME_SECONDS)) as sacn,
              playing(self.unicast(address=NODE, interval=FRAME_SECONDS)) as artnet):
            sacn.wait_for_light(44)
            artnet.wait_for_light(44)


@pytest.fixture(scope="module")
def installed():
    with Lab() as lab:
        made = Rig(lab)
        made.follow_the_manual()
        yield made


@pytest.fixture
def rig(installed):
    yield installed
    print(installed.guest.run("journalctl -u dmxseal -n 20", check=False))
    installed.assign_vlans()


def assert_lit_under_debians_defaults(rig):
    run = rig.guest.run
    rig.wait_for_light()
    rig.wait_for_alarms()
    assert run("cat /proc/sys/net/ipv4/conf/eth0{,.10,.20}/rp_filter").split() == ["2"] * 3
    assert run("tc qdisc show dev eth0").startswith("qdisc fq_codel")
    assert run("ip route show default") == ""
    for vlan in 10, 20:
        assert f"vlan protocol 802.1Q id {vlan} " in run(f"ip -details link show eth0.{vlan}")
    assert run(f"ps -o user= {MAIN_PID}") == "dmxseal"
    assert run("systemctl show --value --property NRestarts dmxseal") == "0"


def test_the_manuals_two_vlans_light_a_stage_with_no_alarm(rig):
    assert_lit_under_debians_defaults(rig)


def test_the_stage_is_lit_again_after_a_reboot(rig):
    rig.guest.reboot()
    assert_lit_under_debians_defaults(rig)


def test_the_service_carries_frames_at_real_time_priority(rig):
    assert rig.guest.run(f"ps -L -o class= {MAIN_PID}").split().count("FF") == 1
    assert rig.status()["real_time"]


def test_artsync_stays_behind_its_levels_when_fq_codel_has_a_queue(rig):
    """Unhelped, nearly every sync overtakes. A guest that stalls for a frame lets a few do so."""
    rounds, universes = 40, 8
    rig.wait_for_light()
    console, node, mac = Tap(rig.console), Tap(rig.node), rig.console.mac()
    frames = [packets.udp_frame(mac, CONSOLE, NODE, packets.ARTNET_PORT,
                                packets.art_dmx(universe, bytes(512)), rig.node.mac())
              for universe in range(universes)]
    frames.append(packets.udp_frame(mac, CONSOLE, "10.255.255.255", packets.ARTNET_PORT,
                                    packets.art_sync()))

    def is_in_order():
        node.take()
        console.send(*frames)
        until(lambda: len(node.datagrams(packets.ARTNET_PORT)) == len(frames), "levels and a sync")
        return node.datagrams(packets.ARTNET_PORT)[-1].payload == packets.art_sync()

    rig.guest.run("""tc qdisc add dev eth0 root handle 1: tbf rate 3mbit burst 1600 limit 100000
                     tc qdisc add dev eth0 parent 1:1 fq_codel""")
    try:
        in_order = sum(is_in_order() for _ in range(rounds))
    finally:
        rig.guest.run("tc qdisc delete dev eth0 root")
    print(f"{in_order} of {rounds} syncs came after their levels")
    assert in_order > rounds / 2


def interface_of(vlan):
    return f"eth0.{vlan}" if vlan else "eth0"


@pytest.fixture
def untagged_outside(rig):
    """Moves the outside's address from its VLAN to the port itself."""
    rig.guest.run("""nmcli device modify eth0.10 ipv4.addresses 192.168.78.2/24
                     ip address add 192.168.77.2/24 brd + dev eth0""")
    rig.assign_vlans(outside=UNTAGGED)
    yield
    rig.guest.run("ip address flush dev eth0; ip address flush dev eth0.20\n"
                  "nmcli device reapply eth0.10")


@pytest.mark.parametrize("outside, inside", [(10, 20), (10, UNTAGGED), (UNTAGGED, 20)])
def test_plain_packets_on_the_outside_vlan_are_not_sealed(rig, request, outside, inside):
    if outside == UNTAGGED:
        request.getfixturevalue("untagged_outside")
    rig.assign_vlans(outside, inside)
    rig.restart_with(inside=interface_of(inside), outside=interface_of(outside))
    rig.wait_for_light()
    console = Endpoint(rig.console, packets.SACN_PORT, map(packets.sacn_group, (7, 8)))
    with playing(Stream(rig.node, console, 8, interval=0.1)) as honest:
        honest.wait_for_light(10)
        rig.wait_for_alarms()
        with playing(Stream(rig.stranger, console, 7, interval=0.1, interface="out0")) as plain:
            rig.wait_for_alarms("plain_outside")
            honest.wait_for_light(10)
            assert plain.numbers() == []


def test_levels_with_the_outsides_tag_are_not_put_on_an_untagged_inside(rig):
    rig.assign_vlans(inside=UNTAGGED)
    rig.restart_with(inside="eth0", outside="eth0.10")
    rig.wait_for_light()
    console, overheard = Tap(rig.console), Tap(rig.stranger, "out0")
    frame = packets.udp_frame(rig.console.mac(), "10.0.0.1", "10.255.255.255", packets.ARTNET_PORT,
                              packets.art_dmx(1, bytes(512)))
    console.send(*[packets.tagged(frame, 10)] * 5)
    rig.wait_for_light()
    assert overheard.datagrams(packets.ARTNET_PORT) == []


def test_a_bridge_over_a_vlan_of_the_outside_is_refused(rig):
    rig.guest.run("""ip link add link eth0 name eth0.30 type vlan id 30
                     ip link add br0 type bridge; ip link set eth0.30 master br0""")
    refusal = rig.guest.run("""timeout 60 dmxseal gateway --key stage.key --state /root/state \\
                                   --inside br0 --outside eth0 || true
                               ip link delete br0; ip link delete eth0.30""")
    assert "br0 hears the same network as eth0" in refusal


def test_a_udp_inside_takes_a_vlan_of_the_outside_only_by_its_own_address(rig, untagged_outside):
    rig.guest.run("ip address add 10.0.0.20/8 brd + dev eth0.20")
    console = Endpoint(rig.console, packets.ARTNET_PORT)
    with playing(Stream(rig.node, console, 8, "10.0.0.20", artnet=True, interval=0.1)) as stream:
        rig.restart_with(udp_listen="0.0.0.0", outside="eth0")
        rig.wait_for_alarms("unnamed_sender", "plain_outside")
        assert rig.status()["inside"]["frames_in"] == 0
        rig.restart_with(udp_listen="10.0.0.20", outside="eth0")
        stream.wait_for_light(10)
        rig.wait_for_alarms()


def test_the_sandbox_allows_locked_keys_the_status_page_and_a_reload(rig):
    rig.restart_with(inside="eth0.20", outside="eth0.10", http=80)
    process = rig.guest.run(f"cat /proc/{MAIN_PID}/status")
    assert int(re.search(r"VmLck:\s+(\d+)", process)[1]) > 2000
    assert re.search(r"Seccomp:\s+2", process)
    assert "<html" in rig.guest.run("curl --silent --fail http://127.0.0.1/")
    rig.guest.run("systemctl reload dmxseal")
    until(lambda: "reloaded" in str(rig.status()["events"]), "the reload", interval=1)
    assert "swap" not in str(rig.status()["events"])
    rig.wait_for_light()


def test_the_sandbox_allows_a_tap_and_its_filter(rig):
    rig.restart_with(tap="dmx0", tap_address="10.0.0.20/8", outside="eth0.10")
    console = Endpoint(rig.console, packets.ARTNET_PORT)
    levels = packets.art_dmx(3, b"from the guest")
    rig.guest.put("levels", levels)
    try:
        until(lambda: rig.guest.run("cat levels >/dev/udp/10.0.0.1/6454")
              or levels in console.received(), "the guest's own levels")
        rig.guest.run("sysctl net.ipv4.ip_forward=1")
        rig.wait_for_alarms("inside_routed")
        assert "NAT" not in str(rig.status()["alarms"])  # Without the filter it warns of that too.
    finally:
        console.socket.close()
        rig.guest.run("sysctl net.ipv4.ip_forward=0; systemctl stop dmxseal; ip link delete dmx0")


def test_a_link_local_device_links_to_a_full_member_with_no_default_route(rig):
    key = rig.issue("truss", "sacn:1")
    device = rig.gateway("truss", rig.lab.switch("truss_lan"), key=key)
    device.host.sysctl("ipv6/conf/out0/disable_ipv6", 1)
    device.host.ip("address flush dev out0")
    device.host.add_address("169.254.7.7/16", "out0")
    rig.restart_with(inside="eth0.20", outside="eth0.10")
    try:
        device.start().wait_for(lambda _: "pi" in device.links(), "a link to the guest")
    finally:
        device.stop()
    until(lambda: rig.desk.command("retire", "truss", check=False).returncode == 0,
          "the desk to retire the device, which the guest would miss")


def test_the_service_starts_and_lights_when_the_disk_has_become_read_only(rig):
    rig.restart_with(inside="eth0.20", outside="eth0.10")
    rig.guest.run("""sync; echo u >/proc/sysrq-trigger
                     while touch /var/lib/dmxseal; do sleep 1; done
                     systemctl restart dmxseal""")
    rig.wait_for_light()
    rig.wait_for_alarms("storage_failed")
