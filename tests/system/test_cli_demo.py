"""The demo passes, notices a fault, and leaves nothing behind."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.gateway import PROGRAM
from harness.waiting import PATIENCE, until


class Demo:
    def __init__(self, process):
        self.process = process
        self.output = ""

    def read_until(self, words):
        while words not in self.output:
            line = self.process.stdout.readline()
            assert line, self.output
            self.output += line

    def gateways(self):
        self.read_until("the link is up")
        lines = subprocess.run(["ps", "-o", "pid=", "--ppid", str(self.process.pid)], text=True,
                               capture_output=True).stdout.split()
        assert len(lines) == 2
        return [int(line) for line in lines]

    def finish(self):
        self.output += self.process.stdout.read()
        return self.process.wait(PATIENCE)


@pytest.fixture
def demo(tmp_path):
    with subprocess.Popen([PROGRAM, "demo"], env={**os.environ, "TMPDIR": str(tmp_path)},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        yield Demo(process)
        process.kill()


def is_running(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_the_demo_passes_on_loopback_alone(demo, tmp_path):
    pids = [demo.process.pid, *demo.gateways()]
    sockets = subprocess.run(["ss", "-Hanptu"], text=True, capture_output=True).stdout.splitlines()
    ours = [line.split()[4] for line in sockets if any(f"pid={pid}," in line for pid in pids)]
    assert len(ours) >= 5 and all("127.0.0.1" in address for address in ours), ours

    assert demo.finish() == 0, demo.output
    assert re.findall(r"'(\w+)' count went", demo.output) == ["bad_tag", "replay", "late"]
    rows = re.findall(r"^   ((?:\S\S ){8})  ((?:\S\S ){6})\.\.\.   ((?:\S\S ){8})$", demo.output,
                      re.MULTILINE)
    assert [node.split().index("FL") for _, _, node in rows] == list(range(8))
    assert "\x1b" not in demo.output and "\r" not in demo.output
    assert not any(map(is_running, pids)) and not list(tmp_path.iterdir())


def test_the_demo_fails_if_a_gateway_dies(demo, tmp_path):
    pids = demo.gateways()
    os.kill(pids[0], signal.SIGKILL)
    assert demo.finish() == 1
    assert "the demo failed" in demo.output and "Every check passed" not in demo.output
    assert not any(map(is_running, pids)) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGPIPE, signal.SIGKILL])
def test_no_gateway_outlives_the_demo(demo, tmp_path, ending):
    pids = demo.gateways()
    demo.process.send_signal(ending)
    assert demo.finish() == -ending
    until(lambda: not any(map(is_running, pids)), "the gateways to end")
    assert ending == signal.SIGKILL or not list(tmp_path.iterdir())
