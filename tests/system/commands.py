"""The `cli` fixture, which runs dmxseal's commands in a scratch folder, with no need of root."""
import json
import os
import subprocess

import pytest

from harness.gateway import PROGRAM
from harness.lab import SANITIZER_MARKS
from harness.waiting import PATIENCE


class Cli:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, stdin=b"", fault=None, **options):
        """`fault` is something for strace to inject, such as "fsync:error=EIO:when=2"."""
        command = [PROGRAM, *words]
        if fault:  # LeakSanitizer cannot work under a tracer.
            command = ["strace", "-o", os.devnull, "-E", "ASAN_OPTIONS=detect_leaks=0",
                       "-e", f"inject={fault}", *command]
        result = subprocess.run(command, input=stdin, cwd=self.folder, capture_output=True,
                                timeout=PATIENCE, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert not any(mark in result.stderr for mark in SANITIZER_MARKS), result.stderr
        return result

    def ok(self, *words, **options):
        """Returns the standard output of a command that must succeed."""
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refused(self, *words, status=1, **options):
        """Returns the standard error of a command that must fail."""
        result = self.run(*words, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    def keys(self, *files):
        return [json.loads(line) for line in self.ok("key", "--json", *files).splitlines()]

    def issue(self, name, file, *options):
        """Issues a key for sACN universe 1 from show.key, and returns its id."""
        return self.ok("issue", "--key", "show.key", "--name", name, "--universes", "sacn:1",
                       *options, file).strip()

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))


@pytest.fixture
def cli(tmp_path):
    """Its folder holds show.key."""
    made = Cli(tmp_path)
    made.ok("keygen", "show.key")
    return made
