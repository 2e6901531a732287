"""The rig that the tests of `dmxseal translate` share."""
import collections
import struct

from harness import signed
from harness.packets import SACN_PORT, sacn_group
from harness.signed import SIGNET_PORT
from harness.traffic import Endpoint
from harness.translator import Translator
from harness.waiting import until

UNIVERSES = 1, 2, 3, 150
ONE, TWO = b"1" * 16, b"2" * 16
TERMINATED, PREVIEW, PRIORITIES = 0x40, 0x80, 0xDD

Sacn = collections.namedtuple("Sacn", "cid priority sync sequence options universe code slots")


def read_sacn(packet):
    assert packet[18:22] == b"\0\0\0\4"
    return Sacn(*struct.unpack_from(">22x16s70xBHBBH10xB", packet), packet[126:])


def wait_for(listener, count, read=bytes, keep=lambda _: True):
    """Returns all that has arrived, read and filtered, once there is that much."""
    def enough():
        found = [item for item in map(read, listener.received()) if keep(item)]
        return len(found) >= count and found
    return until(enough, f"{count} packets")


class Rig:
    """plain (sACN gear) --- a [box] b --- gear (signed gear)"""

    def __init__(self, lab):
        self.plain, self.box, self.gear = map(lab.host, ["plain", "box", "gear"])
        for number, (host, interface) in enumerate([(self.plain, "a"), (self.gear, "b")]):
            lab.cable(self.box, interface, host, "eth0")
            self.box.add_address(f"10.0.{number}.1/24", interface)
            host.add_address(f"10.0.{number}.2/24")
        self._senders = {host: Endpoint(host) for host in (self.plain, self.gear)}

    def translator(self, source, sink, **options):
        return Translator(self.box, source, sink, **options)

    def send_sacn(self, packet, universe=1, host=None):
        self._senders[host or self.plain].send(packet, sacn_group(universe), SACN_PORT)

    def send_signet(self, packet, group=signed.level_group(1)):
        self._senders[self.gear].send(packet, group, SIGNET_PORT)

    def hear_sacn(self, host=None):
        return Endpoint(host or self.plain, SACN_PORT, map(sacn_group, UNIVERSES))

    def hear_signet(self, *groups):
        return Endpoint(self.gear, SIGNET_PORT,
                        groups or [*map(signed.level_group, UNIVERSES), signed.SYNC_GROUP])
