"""The gateway needs little, and keeps less."""
import os
import shutil
import stat
from pathlib import Path

from harness.gateway import PROGRAM
from harness.ola import NOBODY
from harness.show import Show

CAP_NET_ADMIN, CAP_NET_RAW = 12, 13


def process_facts(gateway):
    """/proc's status of each thread, since capabilities belong to threads."""
    for task in Path(f"/proc/{gateway.process.pid}/task").iterdir():
        lines = (task / "status").read_text().splitlines()
        yield {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def test_started_as_root_it_drops_every_capability_that_it_does_not_use(lab):
    show = Show(lab, peer="localhost:9").start()
    show.multicast().wait_for_light()
    for facts in process_facts(show.desk):
        for name in "CapEff", "CapPrm", "CapInh", "CapAmb":
            assert int(facts[name], 16) & ~(1 << CAP_NET_RAW | 1 << CAP_NET_ADMIN) == 0, name
        assert facts["NoNewPrivs"] == "1"


def test_an_ordinary_user_needs_only_cap_net_raw_and_leaves_no_core_dump(lab):
    show = Show(lab)
    desk = show.desk
    desk.options["key"] = shutil.copy(show.key, lab.path("own.key"))
    desk.state.mkdir(0o700)
    for path in desk.options["key"], desk.state:
        shutil.chown(path, NOBODY)
    program = shutil.copy(PROGRAM, lab.folder)
    as_user = ["prlimit", "--core=unlimited", "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}",
               "--clear-groups", "--pdeathsig=KILL"]

    desk.program = [*as_user, program]
    refused = desk.run()
    assert refused.returncode == 1 and "CAP_NET_RAW" in refused.stderr.upper()

    desk.program = [*as_user, "--inh-caps=+net_raw", "--ambient-caps=+net_raw", program]
    show.start().unicast().wait_for_light()
    # The kernel gives root the /proc files of a process that may be neither dumped nor traced.
    assert os.stat(f"/proc/{desk.process.pid}/mem").st_uid == 0


def test_the_control_socket_is_for_its_owner_alone(lab):
    desk = Show(lab).desk.start()
    assert stat.S_IMODE(desk.state.stat().st_mode) == 0o700
    assert stat.S_IMODE((desk.state / "control").stat().st_mode) == 0o600
    desk.state.chmod(0o755)
    done = desk.host.run("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
                         shutil.copy(PROGRAM, lab.folder), "lock", "--state", desk.state,
                         check=False)
    assert done.returncode != 0 and not desk.status()["locked"]


def test_a_second_gateway_cannot_take_over_a_state_folder(lab):
    show = Show(lab)
    show.desk.start()
    show.stage.options["state"] = show.desk.state
    done = show.stage.run()
    assert done.returncode == 1 and str(show.desk.state) in done.stderr
    assert show.desk.status()["name"] == "desk"
