"""Other people's programs read what `dmxseal translate` sends, and feed it."""
import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from harness.packets import SACN_PORT, parse_udp, sacn
from harness.signed import LEVEL, POLL_REPLY, PRIORITY
from harness.traffic import Tap
from harness.translator import PASSPHRASE
from harness.waiting import until
from translating import Rig, read_sacn, wait_for

PEER = Path(__file__).parent / "signet"
MODEL_NAME = 0x60B


@pytest.mark.skipif(not (PEER / "node_modules").exists() or not shutil.which("node"),
                    reason="needs node-sig-net, which `make test` installs")
def test_node_sig_net_both_ways(lab):
    rig = Rig(lab)
    node = rig.hear_sacn()
    peer = rig.gear.start(shutil.which("node"), PEER / "peer.mjs", "10.0.1.2", PASSPHRASE,
                          stdin=subprocess.PIPE, bufsize=0)
    lab.defer(peer.popen.stdin.close)
    out = rig.translator("sacn:a", "sig-net:b").start()
    rig.translator("sig-net:b", "sacn:a").start()
    peer.wait_for_log("ready")

    def order(**what):
        peer.popen.stdin.write(json.dumps(what).encode() + b"\n")

    def heard(tid):
        def find():
            packets = map(json.loads, peer.log().split("\n")[1:-1])
            return next((packet for packet in packets if str(tid) in packet["tlvs"]), None)
        return until(find, f"the peer to hear TID {tid:#x}")

    slots = [*range(256)] * 2
    order(universe=2, slots=slots)
    got = wait_for(node, 1, read_sacn)[0]
    assert (got.universe, got.priority, got.slots) == (2, 100, bytes(slots))
    rig.send_sacn(sacn(1, slots, priority=120))
    assert heard(LEVEL) == {"uri": "/sig-net/v1/local/level/1", "genuine": True,
                            "tlvs": {str(PRIORITY): [120], str(LEVEL): slots}}
    tuid = out.status()["tuid"]
    order(poll=tuid)
    reply = heard(MODEL_NAME)
    assert reply["genuine"] and bytes(reply["tlvs"][str(POLL_REPLY)][:6]) == bytes.fromhex(tuid)
    assert bytes(reply["tlvs"][str(MODEL_NAME)]) == b"\0dmxseal translate"


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_decodes_pathway(lab):
    rig = Rig(lab)
    tap = Tap(rig.gear)
    rig.translator("sacn:a", "pathway:b").start()
    rig.send_sacn(sacn(3, [5] * 512, priority=120), 3)
    frame, = wait_for(tap, 1, keep=lambda got: (udp := parse_udp(got)) and udp.port == SACN_PORT)
    capture = lab.path("pathway.pcap")
    capture.write_bytes(struct.pack("<IHH8xII8xII", 0xA1B2C3D4, 2, 4, 65535, 1, len(frame),
                                    len(frame)) + frame)
    fields = ["acn.dmx.universe", "acn.dmx.priority", "acn.security.seq_type",
              "acn.security.key_fingerprint", "acn.security.digest", "_ws.malformed"]
    line = rig.gear.run("tshark", "-r", capture, "--enable-heuristic", "acn",
                        "-o", "acn.dmx_enable:TRUE", "-T", "fields",
                        *(f"-e{field}" for field in fields), timeout=60).stdout
    assert line.rstrip("\n").split("\t") == ["3", "120", "2", frame[-28:-24].hex(),
                                             frame[-16:].hex(), ""]
