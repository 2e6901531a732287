"""No command makes a key or a node's file of a show key that `rotate` has replaced."""
import os
import shutil

from harness.gateway import PROGRAM
from harness.ola import NOBODY
from harness.owned import OwnedShow

NODE = ("--name=node", "--universes=sacn:1")


def rotated_show(lab):
    """Its folder `home` has a sheet, the old show key, and two device keys that came from it."""
    show = OwnedShow(lab).start()
    home = lab.path("home")
    home.mkdir()
    shutil.copy(show.key, home / "old.key")
    shutil.copy(show.issue("boxed", "sacn:1"), home / "boxed.key")
    shutil.copy(show.stage.options["key"], home / "moved.key")
    (home / "rig.csv").write_text("name,universes\nnode,sacn:1\n")
    show.wait_for_pins()
    show.rotate(show.desk)
    old, sheet, made = home / "old.key", home / "rig.csv", home / "made.uf2"
    return show, home, made, [("issue", "--key", old, *NODE, made),
                              ("issue", "--key", old, "--csv", sheet, made),
                              ("provision", "--key", old, "--csv", sheet, made),
                              ("provision", "--key", home / "boxed.key", made)]


def test_the_desks_user_is_told_that_the_key_has_been_replaced(lab):
    show, home, made, commands = rotated_show(lab)
    for words in commands:
        refused = show.desk.command(*words, check=False)
        assert refused.returncode == 1 and "'dmxseal rotate'" in refused.stderr, words
        mistyped = show.desk.host.run(PROGRAM, *words, "--state=absent", check=False)
        assert mistyped.returncode == 1 and "does not exist" in mistyped.stderr, words
    assert not made.exists()

    show.desk.command("issue", "--key", show.key, *NODE, home / "node.key")
    for name in "node", "moved":  # A node that has moved keeps its key when its settings change.
        show.desk.command("provision", "--key", home / f"{name}.key", home / f"{name}.uf2")


def test_another_user_is_told_to_use_sudo(lab):
    show, home, made, commands = rotated_show(lab)
    program = shutil.copy(PROGRAM, lab.folder)
    show.desk.host.run(PROGRAM, "keygen", home / "ownerless.key")
    for path in home, *home.iterdir():
        shutil.chown(path, NOBODY)

    def run(*words, desk=show.desk.state):
        """With `desk` as the service's state folder, in a mount namespace of its own."""
        script = "mount -t tmpfs none /var/lib"
        if desk:
            script += f" && mkdir /var/lib/dmxseal && mount --bind {desk} /var/lib/dmxseal"
        return show.desk.host.run(
            "unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh", "setpriv",
            f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "env",
            f"XDG_STATE_HOME={home}", program, *words, check=False)

    for words in *commands, (*commands[0], "--state=/var/lib/dmxseal"), ("invite", *NODE):
        refused = run(*words)
        assert refused.returncode == 1 and "sudo" in refused.stderr, words
    assert not made.exists()

    released = run("issue", "--key", home / "ownerless.key", *NODE, home / "a.key")
    assert released.returncode == 0 and "cannot tell" in released.stderr
    assert run(*commands[0], desk=None).returncode == 0

    packaged = lab.path("packaged")  # As the Debian package leaves it.
    packaged.mkdir(mode=0o700)
    os.utime(packaged, (0, 0))
    fresh = run("issue", "--key", home / "old.key", *NODE, home / "b.key", desk=packaged)
    assert (fresh.returncode, fresh.stderr) == (0, "")
    shutil.copy(show.desk.state / "keyring", packaged)
    used = run("issue", "--key", home / "old.key", *NODE, home / "c.key", desk=packaged)
    assert used.returncode == 1 and "sudo" in used.stderr
