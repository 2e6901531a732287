"""The measurements of dmxseal alone. Each is given an empty lab."""
import contextlib
import os
import random
import re
import socket
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from chain import CONSOLE_CORE, PRIORITY, Chain, Trial, cpu_us, outside_address
from contenders import dmxseal
from devices import FIRST_UNIVERSE, Crowd, many_devices
from harness.gateway import DATA, NOTICE, PORT, SEEK  # type: ignore[import]
from harness.show import Show  # type: ignore[import]
from versus import BURST_UNIVERSES, SECONDS, Figures

ROUNDS = 3
JUNK_PER_SECOND = 50_000
SETTLE_SECONDS = 3  # Until a new link is on the disk, and the first groups are joined.


def defaults(lab: Any) -> Figures:
    """The gateways have no core of their own, and only the priority that they take themselves."""
    chain = dmxseal(lab, real_time=False)
    for process in chain.processes:
        os.setpriority(os.PRIO_PROCESS, process.pid, 0)
    trial = chain.play(1000, seconds=5)
    return {"universes": 1000, "lost": trial.lost, "p99_us": trial.p99_us}


def peak_resident_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def memory(lab: Any) -> Figures:
    chain = dmxseal(lab)
    chain.play(4000, SECONDS)
    return {"universes": 4000,
            "resident_mib": max(peak_resident_mib(process.pid) for process in chain.processes)}


def idle_percent(gateways: list[Any]) -> list[float]:
    seconds = 4
    pids = [gateway.process.pid for gateway in gateways]
    before = [cpu_us(pid) for pid in pids]
    time.sleep(seconds)
    return [100 * (cpu_us(pid) - start) / 1e6 / seconds for pid, start in zip(pids, before)]


def idle(lab: Any) -> Figures:
    chain = dmxseal(lab)
    time.sleep(SETTLE_SECONDS)
    return {"cpu_percent": max(idle_percent(chain.gateways))}


def idle_rig(lab: Any) -> Figures:
    """On switches and with IPv6: first two gateways, and then with a hot pair on stage."""
    show = Show(lab, max_age=None).start()
    time.sleep(SETTLE_SECONDS)
    two = idle_percent([show.desk, show.stage])
    pair = show.settled_pair([show.stage, show.gateway("twin", show.stage_lan).start()])
    time.sleep(SETTLE_SECONDS)
    return {"cpu_percent": max(two), "hot_pair_cpu_percent": max(idle_percent(pair))}


def distinct_universes(lab: Any) -> Figures:
    """The same packet rate over more and more universes. They are unicast, so that the
    node's share of the cost is the same for all."""
    chain = dmxseal(lab)
    chain.play(1, seconds=0.1, unicast=True)  # The console's ARP queue would reorder a burst.
    trials: dict[int, list[Trial]] = {100: [], 1000: [], 30_000: []}
    for _ in range(ROUNDS):
        for universes, done in trials.items():
            done.append(chain.play(universes, SECONDS, BURST_UNIVERSES, unicast=True))
    figures = {f"cpu_us_{universes}": statistics.median(trial.cpu for trial in done)
               for universes, done in trials.items()}
    return {**figures, "lost": sum(trial.lost for done in trials.values() for trial in done)}


def links(lab: Any) -> Figures:
    """The desk's cost for 500 universes to the stage: with no other link, beside 499 that want
    other universes, and when each of the 499 also takes one of the 500. What links cost with no
    traffic is given apart, and taken off."""
    one, many = dmxseal(lab), dmxseal(lab, prefix="many-")
    Crowd(many, 499)
    time.sleep(1)
    upkeep = {chain: idle_percent(chain.gateways)[0] for chain in (one, many)}
    cases = {"1": (one, 1), "500": (many, 1), "500_all_busy": (many, FIRST_UNIVERSE)}
    costs: dict[str, list[float]] = {name: [] for name in cases}
    lost = 0
    for _ in range(ROUNDS):
        for name, (chain, first) in cases.items():
            trial = chain.play(BURST_UNIVERSES, SECONDS, first=first)
            costs[name].append(trial.process_cpu[0] - upkeep[chain] / 100 * trial.elapsed)
            lost += trial.lost
    return {**{f"desk_cpu_us_{name}": statistics.median(us) for name, us in costs.items()},
            "idle_percent_500": upkeep[many], "lost": lost}


def fan_out(lab: Any) -> Figures:
    """Every stage takes every universe. All nine gateways share the one core."""
    figures: Figures = {"universes": 200}
    for stages in 1, 8:
        trial = dmxseal(lab, stages, prefix=f"fan{stages}-").play(200, 2 * SECONDS)
        figures |= {f"desk_cpu_us_{stages}": trial.process_cpu[0], f"lost_{stages}": trial.lost,
                    f"p99_us_{stages}": trial.p99_us}
    return figures


def make_junk(chain: Chain) -> list[bytes]:
    """Random bytes behind each message type. Every other one is full size and has the head of the
    live session with a high counter, so that only its tag gives it away."""
    head = b""
    with chain.stages[0].socket(kind=socket.SOCK_RAW, protocol=socket.IPPROTO_UDP) as listener:
        listener.settimeout(5)
        while head[:1] != bytes([DATA]):
            head = listener.recv(2048)[28:36]
    junk = []
    for _ in range(JUNK_PER_SECOND // 2000):
        junk.append(head + b"\x3f" + random.randbytes(1463))
        junk.append(bytes([random.randint(SEEK, NOTICE)]) + random.randbytes(random.randrange(600)))
    return junk


@contextlib.contextmanager
def junk_arriving(chain: Chain, figures: Figures) -> Iterator[None]:
    """Sends to the stage's outside port each millisecond, and notes the rate reached."""
    datagrams, sender, wanted = make_junk(chain), chain.desk.socket(), True
    sender.connect((outside_address(1), PORT))

    def send() -> float:
        os.sched_setaffinity(0, {CONSOLE_CORE})
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY - 1))
        start, sent = time.monotonic(), 0
        while wanted:
            for datagram in datagrams:
                sender.send(datagram)
            sent += len(datagrams)
            time.sleep(max(0, start + sent / JUNK_PER_SECOND - time.monotonic()))
        return sent / (time.monotonic() - start)

    with ThreadPoolExecutor() as pool:
        rate = pool.submit(send)
        try:
            yield
        finally:
            wanted = False
        figures["junk_per_second"] = rate.result()


def junk(lab: Any) -> Figures:
    chain = dmxseal(lab)
    figures: Figures = {"universes": 200}
    with junk_arriving(chain, figures):
        trial = chain.play(200, seconds=5)
    drops = chain.gateways[1].status()["drops"]
    return {**figures, "lost": trial.lost, "p99_us": trial.p99_us,
            "junk_refused": sum(drops.values()), "junk_refused_by_tag": drops["bad_tag"]}


MEASUREMENTS: dict[str, Callable[[Any], Figures]] = {
    "defaults": defaults, "memory": memory, "idle": idle, "idle_rig": idle_rig,
    "universes": distinct_universes, "links": links, "many_devices": many_devices,
    "fan_out": fan_out, "junk": junk}
