"""issue --csv: a whole rig from a spreadsheet."""
import signal
from pathlib import Path

import pytest

pytest_plugins = ["commands"]

ISSUE = ("issue", "--key", "show.key", "--csv", "rig.csv", "keys")
SHEET = '''name,universes,send,addresses
Bühne “links”,"sacn:1-4,9",,10.0.0.21
"Wing ""B"", 2",artnet:0,artnet:7,"10.0.1.0/24,fd00::1"
'''
SEMICOLONS = '''name;universes;send;addresses
Bühne “links”;sacn:1-4,9;;10.0.0.21
"Wing ""B"", 2";artnet:0;artnet:7;10.0.1.0/24,fd00::1
'''
RIG = [("Bühne “links”", "sacn:1-4,9", "none", "10.0.0.21"),
       ('Wing "B", 2', "artnet:0", "artnet:7", "10.0.1.0/24,fd00::1")]
SAVED = {
    "libreoffice": SHEET.encode(),
    "excel utf-8": SHEET.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "old mac": SHEET.replace("\n", "\r").rstrip().encode(),
    "sep line": ("sep=;\n" + SEMICOLONS).encode(),
    "title and blank rows": ("Hamlet; rig,,,\n,,,\n" + SHEET.replace("\n", "\n,,,\n\n")).encode(),
    "own layout": ''',IP Address,Notes, SEND ,Universes,Name,
,10.0.0.21,"two
lines",,"sACN: 1–4
9",Bühne\u00a0“links” ,
,,only a note
, "10.0.1.0/24, fd00::1" ,,Art-Net 7,artnet:0,"Wing ""B"", 2"
'''.encode()}


def write(cli, text):
    (cli.folder / "rig.csv").write_bytes(text if isinstance(text, bytes) else text.encode())


def read_rig(cli, *flags):
    printed = [line.split() for line in cli.ok(*ISSUE, *flags).splitlines()]
    keys = cli.keys(*(f"keys/{words[2]}" for words in printed))
    assert [key["device_id"] for key in keys] == [words[0] for words in printed]
    return [(k["name"], k["universes"], k["send"], k["addresses"]) for k in keys]


@pytest.mark.parametrize("form", SAVED)
def test_a_sheet_is_read_however_it_was_saved(cli, form):
    write(cli, SAVED[form])
    assert read_rig(cli) == RIG


TRUSS = ("Truss", "sacn:1", "none", "10.0.0.21")
PAPERWORK = {  # The devices that each file of sheets/ gives, or some words of its refusal.
    "bare-numbers": [("Truss", "sacn:1-4", *TRUSS[2:]), ("Pit", "artnet:0", "none", "2.0.0.10")],
    "commented-row": [("Truss 1", "sacn:1-4", *TRUSS[2:])],
    "date": "line 2: cell B2, Universe: '01/04/26' is not a universe but a date",
    "dmx-address": [("Mover", *TRUSS[1:])],
    "german-ip": "cell C3, IP Address: '192168100200' is a number that the spreadsheet made",
    "group-as-address": "a multicast group, and no gear has that address",
    "ip-title": [TRUSS],
    "mask-in-cell": [TRUSS],
    "more-universe-columns": [("Truss", "sacn:1-3", *TRUSS[2:])],
    "name-title": [TRUSS],
    "notation": [("Pit", "artnet:18", "none", "none"), ("Roof", "artnet:1", "none", "none")],
    "number-misread": "'Art-Net 4 0-3' is unclear",
    "ports": [("Truss", "sacn:1-2", *TRUSS[2:])],
    "second-header": [TRUSS, ("Wing", "sacn:1-9", "sacn:20", "10.0.0.40")],
    "section-rows": [TRUSS],
    "send-no": [TRUSS, ("Pit", "sacn:2", "none", "10.0.0.22")]}


@pytest.mark.parametrize("name", PAPERWORK)
def test_paperwork_gives_the_rights_that_were_meant_or_none(cli, name):
    write(cli, (Path(__file__).parent / "sheets" / f"{name}.csv").read_bytes())
    if isinstance(PAPERWORK[name], str):
        assert PAPERWORK[name] in cli.refused(*ISSUE) and "keys" not in cli.files()
    else:
        assert read_rig(cli) == PAPERWORK[name]


@pytest.mark.parametrize("encoding, line", [("windows-1252", 2), ("macintosh", 2), ("utf-16be", 1),
                                            ("utf-16le", 1)])
def test_an_encoding_is_never_guessed_and_can_be_named(cli, encoding, line):
    write(cli, SEMICOLONS.replace("\n", "\r\n").encode(encoding))
    refusal = cli.refused(*ISSUE)
    assert f"line {line} is not text in UTF-8" in refusal and "--encoding" in refusal
    assert not (cli.folder / "keys").exists()
    assert read_rig(cli, "--encoding", encoding) == RIG


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_outranks_the_flag(cli, encoding):
    write(cli, SHEET.encode(encoding))
    assert read_rig(cli, "--encoding", "windows-1252") == RIG


def test_an_encoding_that_joins_accents_keeps_the_last_letter(cli):
    write(cli, b"universes,name\nsacn:1,truss")
    assert read_rig(cli, "--encoding", "windows-1258")[0][0] == "truss"


def test_an_unknown_encoding_is_named(cli):
    write(cli, SHEET)
    assert "no encoding 'klingon'" in cli.refused(*ISSUE, "--encoding", "klingon")


def test_each_bad_row_names_its_line_and_nothing_is_written(cli):
    rows = [("x,sacn:0", "out of range"), (",sacn:1", "name is empty"),
            ("y,,,10.0.0.1", "none are given"),
            ("z,01-Apr", "not a universe"), ("v,all,,10.0.0", "addresses:"),
            ("wing b 2,all", "share the file"), ("BüHNE “links”,all", "also on line 2"),
            ("s,sacn:1,artnet:2,,10.0.0.1", "more cells"), ("t,sacn:1,artnet:2,,", "more cells"),
            ("\x1b[2J,all", r"\x1b[2J"), ('"q"q,all', "follows"), ('u,"all', "never closed")]
    write(cli, SHEET + 'good,"sacn:1\n2"\n' + "".join(f"{row}\r\n" for row, _ in rows))
    *lines, last = cli.refused(*ISSUE).splitlines()
    assert len(lines) == len(rows) and "No key was written" in last
    for number, (line, (_, cause)) in enumerate(zip(lines, rows), start=6):
        assert f"rig.csv, line {number}: " in line and cause in line
    assert cli.files() == ["rig.csv", "show.key"]


def test_a_file_that_is_no_rig_is_explained(cli):
    for content, cause in [("", "no header"), ("a,sacn:1\n", "no header"),
                           ("name,universes\n", "no devices"), (b"PK\3\4\0\0", "workbook"),
                           ("name,universes,Universe\na,all,all\n", "mean the same"),
                           ("name,universes\na,all\0\nb,all\n", "not text"),
                           (" " * (5 << 20), "too large")]:
        write(cli, content)
        assert cause in cli.refused(*ISSUE)


def test_a_misspelt_column_is_pointed_out(cli):
    write(cli, "name,universes,adderss,colour\na,all,10.0.0.1,red\n")
    assert "'adderss' holds IP addresses" in cli.refused(*ISSUE)
    write(cli, "name,universes,address,colour\na,all,10.0.0.1,red\n")
    assert "'colour' is not used" in cli.run(*ISSUE).stderr


def test_names_cannot_lead_out_of_the_folder(cli):
    write(cli, "name,universes\n../../up,all\n/etc/x,all\n..,all\n-rf *,all\n")
    cli.ok(*ISSUE)
    assert cli.files() == ["keys", "keys/device.key", "keys/etc-x.key", "keys/rf.key",
                           "keys/up.key", "rig.csv", "show.key"]


def test_a_second_run_adds_new_rows_and_replaces_no_key(cli):
    write(cli, SHEET)
    first = cli.ok(*ISSUE)
    write(cli, SHEET + "extra,all\n")
    assert cli.ok(*ISSUE).startswith(first.replace("new ", "kept"))
    assert "keys/extra.key" in cli.files()

    write(cli, SHEET + "another,all\nextra,sacn:1\n")
    refusal = cli.refused(*ISSUE)
    assert "line 5: keys/extra.key already exists" in refusal and "rights --csv" in refusal
    assert "keys/another.key" not in cli.files()


def test_a_dry_run_prints_the_rights_and_writes_nothing(cli):
    write(cli, "Node;IP;Protocol;Port 1;Port 2;Send;Max priority\nWing;10.0.0.4;sACN;1;2;20;90\n")
    rights = "Wing.key  Wing: reads sacn:1-2; sends sacn:20; at 10.0.0.4; priority up to 90\n"
    assert cli.ok(*ISSUE, "--dry-run") == cli.ok(*ISSUE[:-1], "--dry-run") == (
        "-" * 16 + "  new   " + rights)
    assert cli.files() == ["rig.csv", "show.key"]
    assert cli.ok(*ISSUE).endswith(rights)


def test_a_revoked_key_is_not_kept(cli):
    issue = (*ISSUE, "--state", "desk")
    write(cli, "name,universes\ntruss,sacn:1\npit,sacn:2\n")
    assert "the state folder desk does not exist" in cli.refused(*issue)
    (cli.folder / "desk").mkdir()
    stolen, pit = (line.split()[0] for line in cli.ok(*issue).splitlines())
    cli.ok("revoke", "--state", "desk", "keys/truss.key")

    before = cli.files()
    assert "was revoked" in cli.run(*issue, "--dry-run").stderr and cli.files() == before
    printed = [line.split()[:2] for line in cli.ok(*issue).splitlines()]
    new, old = cli.keys("keys/truss.key", f"keys/truss.key.revoked-{stolen}")
    assert printed == [[new["device_id"], "new"], [pit, "kept"]]
    assert new["device_id"] != old["device_id"] == stolen


def test_a_key_whose_row_is_gone_is_pointed_out(cli):
    write(cli, "name,universes\ntruss,sacn:1\npit,sacn:2\n")
    cli.ok(*ISSUE)
    write(cli, "name,universes\ntruss,sacn:1\n# pit,sacn:2\n")
    assert "keys/pit.key is not in the sheet, and its key stays valid" in cli.run(*ISSUE).stderr


def test_a_full_disk_leaves_nothing_and_a_kill_leaves_whole_keys(cli):
    write(cli, SHEET)
    assert "No space left" in cli.refused(*ISSUE, fault="fsync:error=ENOSPC:when=3+")
    assert cli.files() == ["rig.csv", "show.key"]

    assert cli.run(*ISSUE, fault="fsync:signal=KILL:when=3").returncode == -signal.SIGKILL
    assert [line.split()[1] for line in cli.ok(*ISSUE).splitlines()] == ["kept", "new"]
