"""The measurements that every contender takes, in turns, so that all meet the same machine."""
import statistics
from collections.abc import Callable

from chain import Chain
from contenders import OURS, PEERS, PLAIN

Figures = dict[str, float]

BURST_UNIVERSES = 500
SECONDS = 1.5
TARGETS = {"cpu_per_packet": ("cpu_us", "at most", 0.45),
           "loss_free_universes": ("loss_free_universes", "at least", 3),
           "burst_p99": ("burst_p99_us", "at most", 0.45),
           "lone_p50": ("lone_p50_us", "at most", 1.0)}


def lone(chain: Chain) -> Figures:
    """Many short trials, since this figure drifts by a tenth within seconds."""
    trial = chain.play(1, seconds=0.2)
    return {"lone_p50_us": trial.p50_us, "lone_p99_us": trial.p99_us, "lone_lost": trial.lost}


def burst(chain: Chain) -> Figures:
    trial = chain.play(BURST_UNIVERSES, SECONDS)
    return {"cpu_us": trial.cpu, "chain_cpu_us": trial.cpu + trial.console_cpu,
            "burst_p50_us": trial.p50_us, "burst_p99_us": trial.p99_us, "burst_lost": trial.lost}


def capacity(chain: Chain) -> Figures:
    """Doubles the universes until a trial fails, then halves the gap until it is within 5%. The
    raw console takes over once the usual one falls behind."""
    carried, failed, console_limited, raw = 0, 0, False, False
    while not failed or failed - carried > max(carried / 20, 10):
        universes = (carried + failed) // 2 if failed else max(2 * carried, 1000)
        trial = chain.play(universes, SECONDS, raw=raw)
        if not trial.console_kept_up and not raw:
            raw = True
        elif trial.carried and trial.console_kept_up:
            carried = universes
        else:
            failed, console_limited = universes, trial.carried
    return {"loss_free_universes": carried, "console_was_the_limit": console_limited}


# Each with its number of rounds.
MEASUREMENTS: dict[str, tuple[Callable[[Chain], Figures], int]] = {
    "lone": (lone, 100), "burst": (burst, 7), "capacity": (capacity, 3)}


def take_turns(chains: dict[str, Chain], measurements: list[str],
               rounds: int | None) -> dict[str, dict[str, list[float]]]:
    """Returns each contender's figures, one for each round. Another goes first in each."""
    results: dict[str, dict[str, list[float]]] = {name: {} for name in chains}
    names = list(chains)
    for measurement in measurements:
        measure, usual_rounds = MEASUREMENTS[measurement]
        for number in range(rounds or usual_rounds):
            print(f"{measurement}, round {number + 1}", flush=True)
            for name in names:
                for key, value in measure(chains[name]).items():
                    results[name].setdefault(key, []).append(round(value, 2))
            names.append(names.pop(0))
    return results


def medians(rounds: dict[str, list[float]]) -> Figures:
    return {key: statistics.median(values) for key, values in rounds.items()}


def versus_best_peer(figures: dict[str, Figures]) -> Figures:
    """The best peer is chosen anew for each figure."""
    ratios = {}
    for name, (key, sense, _) in TARGETS.items():
        theirs = [figures[peer][key] for peer in PEERS if figures.get(peer, {}).get(key)]
        if theirs and OURS in figures:
            best = min(theirs) if sense == "at most" else max(theirs)
            ratios[name] = round(figures[OURS][key] / best, 3)
    return ratios


def versus_bridges(figures: dict[str, Figures]) -> Figures:
    ours, plain = (figures.get(name, {}).get("chain_cpu_us") for name in (OURS, PLAIN))
    return {"chain_cpu": round(ours / plain, 3)} if ours and plain else {}
