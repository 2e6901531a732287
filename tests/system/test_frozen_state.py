"""State files that version 1 wrote still mean the same. The samples are in tests/frozen/v1."""
import shutil
from pathlib import Path

from harness.gateway import Gateway, keygen
from harness.packets import sacn
from harness.signed import pathway
from translating import Rig, read_sacn, wait_for

V1 = Path(__file__).parents[1] / "frozen" / "v1"


def put(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(V1 / name, folder)


def test_the_lock_is_read(lab):
    host = lab.host("desk")
    gateway = Gateway(host, key=keygen(host), udp_listen="127.0.0.2", listen="127.0.0.1:0")
    put(gateway.state, "show-lock")
    assert gateway.start().status()["locked"]
    assert "damaged" not in gateway.process.log()


def test_a_translator_keeps_its_name_its_count_and_its_marks(lab):
    rig = Rig(lab)
    node = rig.hear_sacn()
    translator = rig.translator("pathway:b", "sacn:a")
    put(translator.state, "identity", "marks")
    translator.start()
    for number in 5, 6:
        rig.send_sacn(pathway(sacn(1, [number]), 7 << 32 | number), host=rig.gear)
    first = wait_for(node, 1, read_sacn)[0]
    assert (first.slots, first.cid[:4].hex()) == (b"\6", "e550bf01")
    assert translator.status()["starts"] == 2
