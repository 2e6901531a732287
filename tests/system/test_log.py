"""The gateway's log: a line for each change, few under a flood, and priorities for the journal."""
import os
import re

from harness.gateway import Gateway, keygen
from harness.lab import ENVIRONMENT
from harness.show import Show


def journal_at(path):
    """What systemd sets for a service whose standard error is that file."""
    path.touch()
    return dict(ENVIRONMENT, JOURNAL_STREAM=f"{os.stat(path).st_dev}:{os.stat(path).st_ino}")


def test_each_change_is_one_line_with_a_priority_for_the_journal(lab):
    show = Show(lab)
    show.stage.options["name"] = "two\n<0>lines"
    desk = show.desk.start(env=journal_at(lab.path("desk.log"))).process
    desk.wait_for_log("alarm no_link")
    stage = show.stage.start(env=journal_at(lab.path("elsewhere"))).process
    desk.wait_for_log("cleared no_link")
    show.desk.wait_for_links()
    show.stage.kill()
    desk.wait_for_log("alarm link_lost")
    show.desk.stop()

    lines = desk.log().splitlines()
    assert all(re.match("<[346]>[a-z]", line) for line in lines)
    for start in "<3>alarm no_link", "<6>link up", "<6>cleared no_link", "<6>stopped":
        assert sum(line.startswith(start) for line in lines) == 1, start
    assert any(line.startswith("<4>link lost") for line in lines)
    assert not re.search("^<", stage.log(), re.MULTILINE)


def test_a_flood_is_cut_short_and_every_line_is_accounted_for(lab):
    host = lab.host("desk")
    gateway = Gateway(host, key=keygen(host), udp_listen="127.0.0.1", listen=0).start()
    for command in ["lock", "unlock"] * 50:
        gateway.request(command=command)
    gateway.process.wait_for_log("is over")
    log = gateway.process.log()
    written = len(re.findall("^(un)?locked", log, re.MULTILINE))
    assert written < 100
    assert written + sum(map(int, re.findall(r"\((\d+) such lines were left out", log))) == 100
