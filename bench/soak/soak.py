"""Runs real gateways for a long time at 500 universes, with fast rekeys, junk and killed peers.

Usage: soak.py MINUTES

A desk feeds two stages. One is checked frame by frame while junk arrives at its outside port. The
other is killed and started again in the middle of every round.
"""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from alone import junk_arriving
from chain import Chain
from contenders import dmxseal
from harness.lab import Lab, why_unavailable  # type: ignore[import]

UNIVERSES = 500
ROUND_SECONDS = 10
WARM_UP_ROUNDS = 3
GROWTH_ALLOWED_KIB = 512


def footprint(gateway: Any) -> tuple[int, int]:
    """Resident KiB, and open descriptors."""
    process = Path("/proc", str(gateway.process.pid))
    pages = int((process / "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024, len(list((process / "fd").iterdir()))


def restart(gateway: Any) -> None:
    time.sleep(ROUND_SECONDS / 2)
    gateway.kill()
    gateway.start().wait_for_links(2)


def play_round(chain: Chain, victim: Any, junk: dict[str, float]) -> int:
    with junk_arriving(chain, junk), ThreadPoolExecutor() as pool:
        playing = pool.submit(chain.play, UNIVERSES, ROUND_SECONDS)
        restart(victim)
        return playing.result().lost


def soak(lab: Any, minutes: float) -> bool:
    chain = dmxseal(lab, stages=2, rekey="100ms")
    *steady, victim = chain.gateways
    chain.nodes.pop()
    chain.processes.pop()
    chain.wait_for_light()
    end, lost = time.monotonic() + 60 * minutes, 0
    samples: list[list[tuple[int, int]]] = []
    junk: dict[str, float] = {}
    while time.monotonic() < end or len(samples) <= WARM_UP_ROUNDS:
        lost += play_round(chain, victim, junk)
        samples.append([footprint(gateway) for gateway in steady])

    rekeys = steady[0].links()[steady[1].name]["rekeys"]
    print(f"{len(samples)} rounds of {ROUND_SECONDS} s and as many kills, {rekeys} rekeys, "
          f"junk at {junk['junk_per_second']:.0f} a second: {lost} frames lost")
    flat = True
    for gateway, first, last in zip(steady, samples[WARM_UP_ROUNDS - 1], samples[-1]):
        print(f"{gateway.name}: {first[0]} to {last[0]} KiB, {first[1]} to {last[1]} descriptors")
        print("  drops:", {why: count for why, count in gateway.status()["drops"].items() if count})
        flat &= last[0] - first[0] <= GROWTH_ALLOWED_KIB and last[1] <= first[1]
    return flat and lost == 0 and rekeys > len(samples)


def main() -> None:
    if reason := why_unavailable():
        sys.exit(reason)
    with Lab() as lab:
        sys.exit(0 if soak(lab, float(sys.argv[1])) else "the soak failed")


if __name__ == "__main__":
    main()
