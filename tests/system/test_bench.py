"""What `dmxseal bench` reports. How fast it runs is no part of the test."""
import json
import re
import subprocess

from harness import BUILD


def bench(*arguments):
    return subprocess.run([BUILD / "dmxseal", "bench", *arguments], capture_output=True, text=True,
                          timeout=120)


def test_the_table_has_both_ciphers_side_by_side():
    done = bench()
    assert done.returncode == 0
    assert "mean microseconds of 1000 iterations" in done.stdout
    rows = re.findall(r"^(\w+) \(.*\) +\d+\.\d\d +\d+\.\d\d  ok$", done.stdout, re.MULTILINE)
    assert rows == ["box", "link"]


def test_the_json_report_keeps_its_keys():
    report = json.loads(bench("--json").stdout)
    for times in (report.pop("box"), report.pop("aead")):
        assert times["round_trip"] is True and times["seal_us"] > 0 and times["open_us"] > 0
    assert report == {"version": 1, "message_bytes": 513, "context": "QUBICORE", "iterations": 1000}


def test_a_stray_argument_is_named():
    done = bench("fast")
    assert done.returncode == 2 and "'fast'" in done.stderr and done.stdout == ""
