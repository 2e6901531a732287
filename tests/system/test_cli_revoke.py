"""revoke: finding the device that is meant, with the gateway running or stopped."""
import json
import socket
import subprocess

import pytest

from harness.gateway import PROGRAM
from harness.waiting import PATIENCE, until

pytest_plugins = ["commands"]

REVOKE = ("revoke", "--state", "desk")


class Gateways:
    """Unprivileged gateways on loopback, each named after its state folder."""

    def __init__(self, cli):
        self.cli = cli
        self.running = {}
        self.node = socket.socket(type=socket.SOCK_DGRAM)
        self.node.bind(("127.0.0.1", 0))

    def words(self, name, key):
        return ["gateway", "--key", key, "--state", name, "--listen", "127.0.0.1:0",
                "--no-discovery", "--udp-send", f"127.0.0.1:{self.node.getsockname()[1]}"]

    def start(self, name, key="show.key", *options):
        self.running[name] = subprocess.Popen([PROGRAM, *self.words(name, key), *options],
                                              cwd=self.cli.folder)
        return until(lambda: self.status(name), f"{name} to start")

    def status(self, name="desk"):
        return json.loads(self.cli.run("status", "--state", name, "--json").stdout or "null")

    def linked(self):
        return {link["device_id"] for link in self.status()["links"]}

    def add_device(self, name, state):
        """Returns its id once it has a link. Its gateway gives itself another name."""
        device = self.cli.issue(name, f"{state}.key")
        port = self.status()["outside"]["port"]
        self.start(state, f"{state}.key", "--peer", f"127.0.0.1:{port}", "--name", "alias")
        until(lambda: device in self.linked(), f"{name} to link")
        return device

    def stop(self, name):
        process = self.running.pop(name)
        process.terminate()
        assert process.wait(PATIENCE) == 0


@pytest.fixture
def gateways(cli):
    made = Gateways(cli)
    try:
        made.start("desk")
        yield made
    finally:
        made.node.close()
        for process in made.running.values():
            process.kill()
            process.wait()


def test_a_device_is_revoked_by_the_name_in_its_key_as_soon_as_it_links(cli, gateways):
    other = gateways.add_device("Truss 2", "b")
    stolen = gateways.add_device("Truss 1", "a")
    assert f"Revoked {stolen} (Truss 1). Its link has ended." in cli.ok(*REVOKE, "truss 1")
    assert gateways.linked() == {other}
    assert "Already revoked" in cli.ok(*REVOKE, "Truss 1")
    assert "not a key file" in cli.refused(*REVOKE, "alias")
    assert "show key" in cli.refused("revoke", "--state", "b", stolen)


def test_namesakes_are_listed_and_a_stopped_gateway_still_knows_them(cli, gateways):
    twins = [gateways.add_device("truss", state) for state in "ab"]
    for name in ("desk", "a", "b"):
        gateways.stop(name)

    message = cli.refused(*REVOKE, "truss")
    assert "ambiguous" in message and all(f"{twin}  valid" in message for twin in twins)
    assert "No gateway is running" in cli.ok(*REVOKE, twins[0].upper())
    assert f"{twins[1]}  valid" in cli.ok(*REVOKE, "--list")

    unseen = cli.issue("spare", "truss")  # A key file that is named like the devices.
    assert unseen in cli.refused(*REVOKE, "truss")
    assert "never linked" in cli.ok(*REVOKE, "./truss")
    (cli.folder / "truss").unlink()
    assert twins[1] in cli.ok(*REVOKE, "truss")
    assert set(gateways.start("desk")["revoked"]) == {*twins, unseen}


def test_a_mistake_revokes_nothing(cli):
    cli.issue("a", "a.key")
    assert "state folder desk" in cli.refused(*REVOKE, "a.key")
    (cli.folder / "desk").mkdir()
    (cli.folder / "cut.key").write_text((cli.folder / "a.key").read_text()[:-9])
    for word, cause in [("show.key", "show key"), ("cut.key", "damaged"), ("", "not a key file"),
                        ("0123456789abcde", "16 hex digits")]:
        assert cause in cli.refused(*REVOKE, word)
    assert "quotes" in cli.refused(*REVOKE, "truss", "1", status=2)
    assert "No space left" in cli.refused(*REVOKE, "a.key", fault="fsync:error=ENOSPC")
    assert cli.ok(*REVOKE, "--list") == ""


def test_one_damaged_file_is_mended_and_two_need_a_decision(cli, gateways):
    ids = ["1" * 16, "2" * 16]
    files = [cli.folder / "desk" / name for name in ("revoked", "revoked.spare")]
    for device in ids:
        cli.ok(*REVOKE, device)

    def damage(*paths):
        for path in paths:
            path.write_text(path.read_text().replace(ids[1], "3" * 16))

    damage(*files)
    assert "holds 2 ids" in cli.ok(*REVOKE, "--repair")  # The running gateway has the other.
    gateways.stop("desk")
    damage(files[0])
    assert gateways.start("desk")["revoked"] == ids
    gateways.stop("desk")

    damage(*files)
    for words in (gateways.words("desk", "show.key"), (*REVOKE, "--list"), (*REVOKE, "4" * 16)):
        assert "--repair" in cli.refused(*words)
    assert "holds 1 id." in cli.ok(*REVOKE, "--repair")
    assert gateways.start("desk")["revoked"] == ids[:1]
