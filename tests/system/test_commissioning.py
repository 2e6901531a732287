"""`dmxseal send`, `watch` and `monitor`."""
import os
import pty
import select
import signal
import termios

import pytest

from harness import packets
from harness.gateway import PROGRAM
from harness.lab import ENVIRONMENT
from harness.show import Show
from harness.traffic import Endpoint, Tap
from harness.waiting import PATIENCE, until
from harness.web import play

TERMINATED = 0x40


@pytest.fixture(scope="module")
def show(shared_lab):
    return Show(shared_lab).start()


def test_a_pattern_crosses_the_gateways_and_is_seen_to_end(show):
    watch = show.node.start(PROGRAM, "watch", "--universes", "sacn:7,artnet:3,artnet:4",
                            "--interface", "eth0")
    send = play(show.console, "sacn:7,artnet:3", level=40, slots="5-8")
    watch.wait_for_log("sACN 7 from 10.0.0.1: 5-8@40\n")
    watch.wait_for_log("Art-Net 3 from 10.0.0.1: 5-8@40\n")
    assert send.stop() == 0
    watch.wait_for_log("sACN 7 from 10.0.0.1: ended")
    watch.wait_for_log("Art-Net 3 from 10.0.0.1: all at 0")
    assert watch.stop() == 1
    assert watch.log().count("nothing arrived") == 1 and "arrived for Art-Net 4" in watch.log()


def test_send_writes_exact_packets_and_terminates_its_stream(lab):
    host = lab.host("laptop")
    listener = Endpoint(host, 7000, interface="lo")
    host.run(PROGRAM, "send", "--universes", "sacn:300,artnet:258", "--to", "127.0.0.1:7000",
             "--slots", "2", "--priority", "120", "--for", "200ms")
    sent = listener.received()
    sacn, artnet = sent[0::2], sent[1::2]
    looks = [bytes([0, 255] + [0] * 510)] * (len(sacn) - 6) + [bytes(512)] * 6
    assert len(looks) > 6
    assert artnet == [packets.art_dmx(258, look, at + 1) for at, look in enumerate(looks)]
    assert sacn[0][44:108].rstrip(b"\0") == b"dmxseal send"
    for at, (packet, look) in enumerate(zip(sacn, looks)):
        expected = packets.sacn(300, look, at, 120, cid=sacn[0][22:38],
                                options=TERMINATED * (at >= len(looks) - 3))
        assert packet[:44] + packet[108:] == expected[:44] + expected[108:]


def test_nothing_is_broadcast_unless_an_interface_is_named(lab):
    host, lan = lab.host("laptop"), lab.switch("lan")
    lan.plug(host, "eth0", "10.0.0.1/8")
    host.ip("route add default dev eth0")
    tap = Tap(host, outgoing=True)
    for words, complaint in [("send --universes sacn:1", "say where"),
                             ("watch --universes sacn:1", "say where"),
                             ("send --interface eth0", "name the universes"),
                             ("send --interface eth0 --universes all", "more than 1024"),
                             ("send --interface eth0 --universes sacn:1 --slots 9-513", "1-512"),
                             ("send --universes sacn:1 --to 239.255.0.1", "needs --interface"),
                             ("send --universes artnet:1 --to 10.255.255.255", "a broadcast")]:
        done = host.run(PROGRAM, *words.split(), "--for", "100ms", check=False)
        assert done.returncode != 0 and complaint in done.stderr, done
    assert not tap.datagrams(packets.ARTNET_PORT, packets.SACN_PORT)


@pytest.mark.parametrize("ending", ["q", signal.SIGTERM])
def test_monitor_is_live_and_gives_the_terminal_back(show, ending):
    keyboard, terminal = pty.openpty()
    usual = termios.tcgetattr(terminal)
    monitor = show.stage.host.start(PROGRAM, "monitor", "--state", show.stage.state,
                                    "--universe", "sacn:2", stdin=terminal, stdout=terminal,
                                    env=dict(ENVIRONMENT, TERM="xterm"))
    seen = bytearray()

    def wait_for(text):
        def shown():
            while select.select([keyboard], [], [], 0)[0]:
                seen.extend(os.read(keyboard, 65536))
            return text.encode() in seen
        until(shown, f"the monitor to show {text!r}")
        seen.clear()

    wait_for("q quits")
    send = play(show.console, "sacn:2", level=25, slots="2")
    wait_for("  1:  . 25  .")
    if ending == "q":
        os.write(keyboard, b"q")
    else:
        show.stage.process.signal(signal.SIGSTOP)
        try:
            wait_for("The gateway does not answer.")
        finally:
            show.stage.process.signal(signal.SIGCONT)
        monitor.signal(ending)
    wait_for("\033[?25h\033[?1049l")
    assert monitor.popen.wait(PATIENCE) == 0
    assert termios.tcgetattr(terminal) == usual
    send.kill()
    os.close(keyboard)
    os.close(terminal)
