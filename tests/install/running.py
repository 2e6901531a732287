"""Runs a program that must succeed, and returns its output."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*words, stdin=None, cwd=ROOT, **environment):
    result = subprocess.run([str(word) for word in words], input=stdin, cwd=cwd, text=True,
                            env={**os.environ, **environment}, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
