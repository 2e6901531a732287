"""Plays 1,000 universes at 44 Hz through a pair of translators, and fails if any packet is lost.

    console ---sACN--- signer ===signed=== checker ---sACN--- node

Each burst holds every universe, on its own multicast group. The node checks every slot. The kernel
keeps its default limit of 20 groups a socket. All run at real-time priority.
"""
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from chain import CONSOLE_CORE, GATEWAY_CORE, RATE, Chain, cpu_us, scheduled
from harness import BUILD  # type: ignore[import]
from harness.lab import Lab, why_unavailable  # type: ignore[import]
from harness.translator import Translator  # type: ignore[import]

UNIVERSES, SECONDS, ROUNDS = 1000, 3, 3
PACKETS = UNIVERSES * RATE * SECONDS


def play(chain: Chain, seconds: float) -> dict[str, float]:
    before = [cpu_us(process.pid) for process in chain.processes]
    done = chain.console.run(*scheduled(CONSOLE_CORE), Path(BUILD, "load"), "--translated",
                             round(seconds * RATE), UNIVERSES, 1, UNIVERSES, "multicast",
                             chain.nodes[0].namespace_path)
    sign, check = (cpu_us(process.pid) - start for process, start in zip(chain.processes, before))
    return {**json.loads(done.stdout), "sign_us": sign / PACKETS, "check_us": check / PACKETS}


def measure(lab: Any, protocol: str) -> list[dict[str, float]]:
    chain = Chain(lab)
    ends = [(chain.desk, "sacn:in0", f"{protocol}:out0", CONSOLE_CORE),
            (chain.stages[0], f"{protocol}:out0", "sacn:in0", GATEWAY_CORE)]
    for number, (host, source, sink, core) in enumerate(ends):
        host.add_address(f"10.0.0.{100 + number}/24", "in0")
        translator = Translator(host, source, sink, universes=f"1-{UNIVERSES}")
        translator.program = [*scheduled(core), *translator.program]
        chain.processes.append(translator.start().process)
    return [play(chain, SECONDS) for _ in range(ROUNDS)]


def main() -> int:
    if why_unavailable():
        sys.exit(f"this benchmark {why_unavailable()}")
    print(f"{UNIVERSES} universes at {RATE} Hz, {ROUNDS} runs of {SECONDS} s; times are medians")
    failed = False
    for protocol in "sig-net", "pathway":
        with Lab() as lab:
            runs = measure(lab, protocol)
        lost = sum(run["lost"] for run in runs)
        behind_us = max(run["behind_us"] for run in runs)
        middle = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
        print(f"{protocol:8} lost {lost} of {ROUNDS * PACKETS}; "
              f"delay p50 {middle['p50_us'] / 1000:.1f} ms, p99 {middle['p99_us'] / 1000:.1f} ms; "
              f"CPU a packet: signing {middle['sign_us']:.1f} us, "
              f"checking {middle['check_us']:.1f} us")
        kept_up = behind_us < 1e6 / RATE
        if not kept_up:
            print(f"         the console fell {behind_us / 1000:.0f} ms behind: the run is void")
        failed |= lost > 0 or not kept_up
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
