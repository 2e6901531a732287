"""Measures the gateway beside plain bridges and encrypted tunnels. docs/performance.md has the
method. The chart is written beside the report."""
import argparse
import contextlib
import json
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import alone
import chart
import versus
from chain import CORES
from contenders import CONTENDERS, OURS
from harness.lab import Lab, why_unavailable  # type: ignore[import]
from versus import Figures


def read_arguments() -> argparse.Namespace:
    measurements = [*versus.MEASUREMENTS, *alone.MEASUREMENTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the JSON file to write")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    parser.add_argument("--measure", nargs="+", choices=measurements, default=measurements)
    parser.add_argument("--rounds", type=int, choices=range(1, 16), metavar="1-15",
                        help="of each comparison; the default is 3 to 100")
    return parser.parse_args()


def why_unable() -> str | None:
    if len(CORES) < 2:
        return "needs two cores"
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    except PermissionError:
        return "needs root, and the right to real-time priority"
    reason: str | None = why_unavailable()
    return reason


@contextlib.contextmanager
def telling_lab() -> Iterator[Any]:
    """A lab that shows its programs' last words if something fails."""
    with Lab() as lab:
        try:
            yield lab
        except Exception:
            for name, log in lab.logs().items():
                print(f"--- {name}\n{log[-1000:]}", file=sys.stderr)
            raise


def compare(names: list[str], measurements: list[str], rounds: int | None) -> dict[str, Any]:
    with contextlib.ExitStack() as labs:
        chains = {name: CONTENDERS[name](labs.enter_context(telling_lab())) for name in names}
        for chain in chains.values():
            chain.wait_for_light()
            chain.play(versus.BURST_UNIVERSES, seconds=0.5)  # Warms rings and heaps.
        by_round = versus.take_turns(chains, measurements, rounds)
    figures = {name: versus.medians(own) for name, own in by_round.items()}
    return {"versus_best_peer": versus.versus_best_peer(figures),
            "versus_bridges": versus.versus_bridges(figures),
            "contenders": figures, "rounds": by_round}


def print_table(figures: dict[str, Figures]) -> None:
    print(f"\n{'median':24}" + "".join(f"{name:>14}" for name in figures))
    for key in next(iter(figures.values())):
        print(f"{key:24}" + "".join(f"{own[key]:14g}" for own in figures.values()))
    print()


def print_ratios(report: dict[str, Any]) -> None:
    for name, ratio in report["versus_best_peer"].items():
        _, sense, target = versus.TARGETS[name]
        met = ratio <= target if sense == "at most" else ratio >= target
        print(f"{name:24}{ratio:6.2f} of the best peer's; the target of {sense} {target} is "
              f"{'met' if met else 'MISSED'}")
    for name, ratio in report["versus_bridges"].items():
        print(f"{name:24}{ratio:6.2f} of the bridges'")


def main() -> None:
    arguments = read_arguments()
    if reason := why_unable():
        sys.exit(f"This benchmark {reason}.")
    os.nice(-10)  # So that setting up is quick on a busy machine.
    report: dict[str, Any] = {"format": 1, "machine": {
        "kernel": platform.release(), "cores": len(CORES), "load_before": os.getloadavg()[0]}}
    if shared := [name for name in arguments.measure if name in versus.MEASUREMENTS]:
        report |= compare(arguments.contenders, shared, arguments.rounds)
        print_table(report["contenders"])
        print_ratios(report)
        arguments.report.with_suffix(".svg").write_text(chart.draw(report["contenders"]), "utf-8")
        arguments.report.write_text(json.dumps(report, indent=2) + "\n")
    for name in arguments.measure:
        if name in alone.MEASUREMENTS and OURS in arguments.contenders:
            with telling_lab() as lab:
                figures = alone.MEASUREMENTS[name](lab)
            report[name] = {key: round(value, 2) for key, value in figures.items()}
            print(f"{name:12}", *(f"{key}={value:g}" for key, value in report[name].items()),
                  flush=True)
    report["machine"]["load_after"] = os.getloadavg()[0]
    arguments.report.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    main()
