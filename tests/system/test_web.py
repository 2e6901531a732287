"""What the status page's server gives, and what it refuses."""
import contextlib
import json
import os
import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import packets
from harness.gateway import Gateway, keygen
from harness.show import DESK_OUTSIDE, Show
from harness.waiting import until
from harness.web import HTTP_PORT, connect, fetch, play

AWKWARD = 'a"} 1\\ \x1b[2J'


@pytest.fixture(scope="module")
def show(shared_lab):
    made = Show(shared_lab)
    made.desk.options["http"] = HTTP_PORT
    made.stage.options["name"] = AWKWARD
    return made.start()


def test_a_bare_port_is_served_on_loopback_only_and_no_port_not_at_all(show):
    assert json.loads(fetch(show.desk.host, "/status.json").text)["name"] == "desk"
    for host, address in (show.stage.host, DESK_OUTSIDE), (show.stage.host, "127.0.0.1"):
        with pytest.raises(ConnectionRefusedError):
            connect(host, address)


def test_only_our_own_names_are_taken_as_the_host(show):
    own = socket.gethostname()
    for name in "localhost:8080", "[::1]:8080", "10.1.2.3", own, own.split(".")[0] + ".local":
        assert fetch(show.desk.host, "/status.json", Host=name).status == 200, name
    for name in "evil.example", "127.0.0.1.evil.example:8080", "localhost.evil.example", "":
        for path in "/", "/status.json", "/metrics", "/levels/sacn:1":
            assert fetch(show.desk.host, path, Host=name).status == 403, (name, path)


def test_it_is_read_only_and_refuses_what_is_odd_or_large(show):
    host = show.desk.host
    assert "default-src 'none'" in fetch(host, "/").getheader("Content-Security-Policy")
    for method in "POST", "PUT", "DELETE", "OPTIONS":
        assert fetch(host, "/status.json", method).status in (405, 501)
    for path in "/../show.key", "/status.d.ts", "/levels":
        assert fetch(host, path).status == 404
    for universe in "", "sacn:0", "sacn:1-2", "all", "artnet:99999", "%ff":
        assert fetch(host, f"/levels/{universe}").status == 400
    assert fetch(host, "/", Padding="x" * 9000).status in (400, 413)
    assert fetch(host, "/", body="x").status == 413


def test_metrics_keep_names_as_labels_and_bound_their_series(show):
    sender = play(show.console, "artnet:0-599", rate=2)

    def samples():
        families = text_string_to_metric_families(fetch(show.desk.host, "/metrics").text)
        found = [sample for family in families for sample in family.samples]
        return sum(s.value for s in found if s.name == "dmxseal_universes") >= 600 and found

    found = until(samples, "600 universes", interval=0.2)
    sender.kill()
    assert len({(s.name, str(s.labels)) for s in found}) == len(found)
    assert sum(s.name == "dmxseal_universe_frames_total" for s in found) == 512
    link, = (s for s in found if s.name == "dmxseal_link_sent_datagrams_total")
    assert link.labels["name"] == AWKWARD.replace("\x1b", "\\x1b") and link.value > 0
    assert ("dmxseal_alarm", {"code": "no_link"}, 0) in [sample[:3] for sample in found]


def test_viewers_of_different_universes_each_get_their_own(show):
    senders = [play(show.console, f"sacn:{number}", slots=number) for number in (1, 2, 3)]

    def lit(number):
        slots = json.loads(fetch(show.desk.host, f"/levels/sacn:{number}").text)["slots"]
        return [at + 1 for at, level in enumerate(slots) if level]

    until(lambda: [lit(number) for number in (1, 2, 3)] == [[1], [2], [3]], "all three at once")
    for sender in senders:
        sender.kill()


def test_idle_and_deaf_clients_keep_out_neither_frames_nor_viewers(show):
    stream = show.multicast(universe=9)
    first = stream.wait_for_light()
    descriptors = f"/proc/{show.desk.process.pid}/fd"
    before = len(os.listdir(descriptors))
    clients = [connect(show.desk.host) for _ in range(120)]
    for number, client in enumerate(clients):
        with contextlib.suppress(OSError):
            client.sendall([b"", b"GET / HT", b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n",
                            packets.art_poll() * 999][number % 4])
    assert fetch(show.desk.host, "/status.json").status == 200
    assert len(os.listdir(descriptors)) <= before + 32 + 4
    stream.assert_unbroken_since(first)
    stream.stop()

    def is_thrown_out():
        try:
            clients[-3].send(b"T")
        except OSError:
            return True

    until(is_thrown_out, "a trickling client to be thrown out", interval=0.2)


def test_a_taken_port_costs_the_page_and_not_the_show(lab):
    host = lab.host("desk")
    squatter = host.socket(kind=socket.SOCK_STREAM)
    squatter.bind(("127.0.0.1", HTTP_PORT))
    squatter.listen()
    gateway = Gateway(host, key=keygen(host), udp_listen="127.0.0.1", listen=0, http=HTTP_PORT)
    gateway.start().wait_for_alarm("page_failed")
