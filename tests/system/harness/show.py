"""Ready-made show networks.

    console --- desk_lan --- desk ===== outside ===== stage --- stage_lan --- node
    10.0.0.1    (switch)   in0  out0    (switch)    out0  in0    (switch)     10.0.0.2

Gateways have no inside address, and no host has a default route.
"""
import itertools

from . import packets
from .gateway import Gateway, issue, keygen
from .traffic import Endpoint, Stream
from .waiting import until
from .wire import Wire

CONSOLE, NODE = "10.0.0.1", "10.0.0.2"
DESK_OUTSIDE, STAGE_OUTSIDE = "192.168.77.1", "192.168.77.2"
# A busy test machine can stall a gateway for longer than the default, which would lose frames.
PATIENT_MAX_AGE = "10s"


class Show:
    """The diagram above, with its gateways not yet started.

    With `wired`, the stage's outside cable is a Wire, `wire`, whose side 0 is the desk's.
    `lan` holds bridge options for both insides, and `options` are for every gateway."""

    def __init__(self, lab, wired=False, lan="mcast_snooping 0", **options):
        self.lab = lab
        self.outside = lab.switch("outside")
        self.desk_lan, self.stage_lan = lab.switch("desk_lan", lan), lab.switch("stage_lan", lan)
        self.key = keygen(self.outside)
        self._options = {"key": self.key, "inside": "in0", "outside": "out0",
                         "max_age": PATIENT_MAX_AGE, **options}
        self._addresses = (f"192.168.77.{number}" for number in itertools.count(1))
        self.console = self.gear("console", self.desk_lan, CONSOLE)
        self.node = self.gear("node", self.stage_lan, NODE)
        self.desk = self.gateway("desk", self.desk_lan)
        self.stage = self.gateway("stage", self.stage_lan, wired)

    def gear(self, name, lan, address):
        host = self.lab.host(name)
        lan.plug(host, "eth0", f"{address}/8")
        return host

    def outsider(self, name, wired=False):
        """A host with `out0` on the outside network, at `outside_address`."""
        host = self.lab.host(name)
        if wired:
            self.wire = Wire(self.outside, "wired", host, "out0")
            self.outside.ip("link set wired master br0")
            host.outside_port = "wired"
        else:
            host.outside_port = self.outside.plug(host, "out0")
        host.outside_address = next(self._addresses)
        host.add_address(f"{host.outside_address}/24", "out0")
        return host

    def gateway(self, name, lan, wired=False, **options):
        """One more gateway, not yet started, between the outside and the switch `lan`."""
        host = self.outsider(name, wired)
        host.inside_port = lan.plug(host, "in0")
        return Gateway(host, **{**self._options, **options})

    def issue(self, name, universes, **rights):
        return issue(self.outside, self.key, name, universes, **rights)

    def start(self):
        """Starts the desk and the stage, and waits for their link."""
        for gateway in self.desk, self.stage:
            gateway.start()
        for gateway in self.desk, self.stage:
            gateway.wait_for_links()
        return self

    def settled_pair(self, pair):
        """Waits until two linked gateways agree on their parts, and returns (active, standby)."""
        far = self.stage if self.desk in pair else self.desk

        def settled():
            active, standby = sorted(pair, key=lambda gateway: gateway.status()["standby"])
            if (active.status()["inside"]["forwarding"] and standby.status()["standby"]
                    and far.name in active.links() and far.name in standby.links()):
                return active, standby
        return until(settled, "one of the pair to stand by")

    def multicast(self, universe=1, node=None, version=4, **options):
        """The console plays sACN to a listener on the node."""
        listener = Endpoint(node or self.node, packets.SACN_PORT,
                            [packets.sacn_group(universe, version)], version)
        return Stream(self.console, listener, universe, version=version, **options)

    def unicast(self, universe=1, node=None, address=NODE, **options):
        """The console plays ArtDmx to a listener on the node."""
        listener = Endpoint(node or self.node, packets.ARTNET_PORT)
        return Stream(self.console, listener, universe, to=address, artnet=True, **options)

    def plug_spare_cable(self):
        """Joins the two insides directly."""
        self.desk_lan.plug(self.stage_lan, "spare")
        self.stage_lan.ip("link set spare master br0")

    def pull_spare_cable(self):
        self.stage_lan.ip("link delete spare")

    def silence_node(self):
        """Fixes both ARP entries, so that the node never sends a frame to be learned from."""
        self.node.sysctl("ipv6/conf/eth0/disable_ipv6", 1)
        self.console.ip(f"neighbour replace {NODE} lladdr {self.node.mac().hex(':')} dev eth0")
        self.node.ip(f"neighbour replace {CONSOLE} lladdr {self.console.mac().hex(':')} dev eth0")
