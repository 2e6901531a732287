"""A gateway gets its key from the running desk, with a code and no file."""
import json

import pytest

from harness.gateway import PROGRAM, flags
from harness.owned import OwnedShow
from harness.show import DESK_OUTSIDE, NODE, STAGE_OUTSIDE, Show
from harness.waiting import until

pytest_plugins = ["commands"]

GOOD_CODE = "000G-40R4-0M30-E209-185G-R38E-1X6W"


def invite(desk, name="truss", **rights):
    words = flags(name=name, universes="sacn:1", json=True, **rights)
    return json.loads(desk.command("invite", *words).stdout)


def join(gateway, code, file, **options):
    options = {"outside": "out0", "state": gateway.state, **options}
    return gateway.host.run(PROGRAM, "join", *flags(**options), *code.split(" "),
                            gateway.host.lab.path(file), check=False)


def facts(gateway, path):
    return json.loads(gateway.host.run(PROGRAM, "key", "--json", path).stdout)


def test_an_invited_gateway_lights_its_stage_and_the_code_serves_no_other(lab):
    show = Show(lab, wired=True)
    owned, key = lab.path("owned.key"), lab.path("truss.key")
    show.desk.host.run(PROGRAM, "keygen", "--owner", lab.path("owner.key"), "--from", show.key,
                       owned)
    show.desk.options["key"] = owned
    show.desk.start()
    invitation = invite(show.desk, addresses=NODE, expires="6h", max_priority=90, allow="ping",
                        timecode=True)
    code = invitation["code"]

    assert "already exists" in join(show.stage, code, "owned.key").stderr
    with show.wire.holding(lambda passage: len(passage.frame) > 670 and passage.side == 0) as lost:
        until(lambda: "no key came" in join(show.stage, code, "truss.key", wait=1).stderr and lost,
              "the key to be lost on its way")
    joined = join(show.stage, code.lower().replace("-", " "), "truss.key")
    assert joined.returncode == 0, joined.stderr
    got, desk = facts(show.stage, key), facts(show.desk, owned)
    assert key.stat().st_mode & 0o777 == 0o600
    assert (got["kind"], got["show_id"]) == ("device", desk["show_id"])
    assert got["owner_id"] == desk["owner_id"]
    for name in invitation.keys() - {"code", "valid_s", "desk_too_old"}:
        assert got[name] == invitation[name]
    assert (got["max_priority"], got["lifetime_s"], got["allow"]) == (90, 21600, "ping")

    thief = show.gateway("thief", lab.switch("thief_lan"))
    assert "already used" in join(thief, code, "stolen.key").stderr
    assert not lab.path("stolen.key").exists()

    show.stage.options["key"] = key
    show.stage.start()
    show.multicast(1).wait_for_light()
    assert show.desk.command("rights", "truss", "--universes=sacn:1-2").returncode == 0
    show.multicast(2).wait_for_light()
    assert not any(b"truss" in passage.frame for passage in show.wire.seen)
    log = show.desk.process.log()
    assert "'truss' has joined" in log and "another machine has used" in log and code not in log
    assert "invite at the desk" in show.stage.command("invite", "--name=a", "--universes=all",
                                                      check=False).stderr

    show.desk.command("revoke", "truss")
    assert join(show.stage, invite(show.desk)["code"], "second.key").returncode == 0
    show.stage.stop()
    show.stage.options["key"] = lab.path("second.key")
    show.stage.start()
    show.multicast(1).wait_for_light()


def test_after_a_rotation_new_keys_are_of_the_new_show(lab):
    show = OwnedShow(lab).start()
    code = invite(show.desk)["code"]
    show.wait_for_pins()
    show.rotate(show.desk)
    truss = show.gateway("truss", lab.switch("truss_lan"))
    assert join(truss, code, "truss.key").returncode == 0
    assert facts(truss, lab.path("truss.key"))["show_id"] == show.show_id(show.key)


def test_a_gateway_that_has_only_joined_gets_rights_and_a_new_show_key_when_it_starts(lab):
    show = OwnedShow(lab)
    assert join(show.stage, invite(show.desk.start())["code"], "truss.key").returncode == 0
    assert "when it returns" in show.desk.command("rights", "truss", "--universes=sacn:2").stdout
    show.desk.stop()
    show.desk.start()
    assert "truss has no link now" in show.rotate(show.desk).stdout

    lost, gained = show.multicast(1), show.multicast(2)
    show.stage.options["key"] = lab.path("truss.key")
    show.stage.start()
    gained.wait_for_light(10)
    assert lost.numbers() == []


def test_a_gateway_may_first_link_from_another_state_folder_than_it_joined_with(lab):
    show = OwnedShow(lab)
    code = invite(show.desk.start())["code"]
    assert join(show.stage, code, "truss.key", state=lab.path("elsewhere")).returncode == 0
    show.desk.stop()
    show.stage.options["key"] = lab.path("truss.key")
    show.start()
    assert "has its new rights" in show.desk.command("rights", "truss", "--universes=sacn:2").stdout


def test_revoking_a_name_cancels_its_invitation_and_no_other(lab):
    show = Show(lab)
    desk = show.desk.start()
    overheard, wing = invite(desk), invite(desk, name="wing")
    assert f"{overheard['device_id']}  invited  truss" in desk.command("revoke", "--list").stdout
    assert "Cancelled the invitation" in desk.command("revoke", "Truss").stdout
    assert "cancelled" in join(show.stage, overheard["code"], "stolen.key").stderr
    assert not lab.path("stolen.key").exists()

    again = invite(desk, name="wing")
    assert join(show.stage, wing["code"], "wing.key").returncode == 0
    unclear = desk.command("revoke", "wing", check=False).stderr
    assert "ambiguous" in unclear and wing["device_id"] in unclear and again["device_id"] in unclear
    assert "Cancelled the invitation" in desk.command("revoke", again["device_id"]).stdout
    assert "cancelled" in join(show.stage, again["code"], "stolen.key").stderr
    assert f"Revoked {wing['device_id']}" in desk.command("revoke", "wing").stdout


@pytest.mark.parametrize("path", ["peer", "link_local"])
def test_the_desk_is_found_without_ipv4_multicast(lab, path):
    show = Show(lab)
    if path == "peer":
        show.desk.options["no_discovery"] = True
    else:
        show.stage.host.ip(f"address delete {STAGE_OUTSIDE}/24 dev out0")
    show.desk.start()
    options = {"outside": None, "peer": DESK_OUTSIDE} if path == "peer" else {}
    joined = join(show.stage, invite(show.desk)["code"], "truss.key", **options)
    assert joined.returncode == 0, joined.stderr
    show.desk.command("revoke", "truss")


def test_join_says_why_it_has_no_key(lab):
    show = Show(lab)
    code = invite(show.desk.start())["code"]
    refusal = show.desk.request(command="invite", name="a", universes="all", timecode=True)
    assert "must be a string" in refusal["error"]
    assert "no interface" in join(show.stage, code, "a.key", outside="absent0").stderr
    show.desk.stop()
    assert "no desk answered" in join(show.stage, code, "a.key", wait=1).stderr
    show.desk.start()
    assert "does not know this code" in join(show.stage, code, "a.key", wait=2).stderr
    show.stage.host.ip("link set out0 down")
    assert "switched off" in join(show.stage, code, "a.key", wait=1).stderr
    assert not lab.path("a.key").exists()


def test_a_typing_error_is_named_before_anything_is_sent(cli):
    for code in GOOD_CODE.replace("M", "N"), GOOD_CODE[:-1], GOOD_CODE + "0", "U" + GOOD_CODE[1:]:
        refusal = cli.refused("join", "--outside=absent0", "--state=state", code, "a.key")
        assert "typing error" in refusal and code not in refusal
    assert "FILE" in cli.refused("join", "--outside=absent0", *GOOD_CODE.split("-"), status=2)
    assert "--outside is missing" in cli.refused("join", GOOD_CODE, "a.key", status=2)
    assert "no gateway is running" in cli.refused("invite", "--name=a", "--universes=all",
                                                  "--state=state")
    assert cli.files() == ["show.key"]


def test_a_gateway_that_is_invited_again_leaves_a_key_to_revoke(lab):
    show = Show(lab)
    show.stage.options["key"] = old_key = show.issue("truss", "sacn:1")
    show.start().multicast()
    invited = show.desk.command("invite", "--name", "truss", "--universes", "sacn:1", "--json")
    old_id = facts(show.stage, old_key)["device_id"]
    assert f"dmxseal revoke {old_id}" in invited.stderr

    show.stage.stop()
    assert join(show.stage, json.loads(invited.stdout)["code"], "new.key").returncode == 0
    show.desk.wait_for(lambda status: any("has never linked to this desk" in row["text"]
                                          for row in status["rig"]), "it to be missed")
    show.stage.options["key"] = lab.path("new.key")
    show.stage.start()
    show.desk.wait_for(lambda status: any(link["up_ms"] > 3000 and link["device_id"] != old_id
                                          for link in status["links"]), "a link of some age")
    assert {row["id"]: row["state"] for row in show.desk.status()["rig"]}[old_id] == "missing"
    show.desk.command("revoke", old_id)
    show.desk.wait_for(lambda status: status["verdict"]["severity"] == "ok", "all to be well")
