"""demo.py DMXSEAL IMAGE: a console lights the QEMU node through a gateway, all on loopback."""
import contextlib
import select
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from emulated import Line, qemu_command

LOOPBACK, NODE, DESK = "127.0.0.1", "192.0.2.50", "192.0.2.1"
DESK_MAC, SEAL_PORT, ARTNET_PORT = b"\x02\0\0\0\0\x01", 26454, 6454
PATIENCE = 20.0
LAMPS = 8


def udp_socket() -> socket.socket:
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((LOOPBACK, 0))
    return made


def free_port() -> int:
    with udp_socket() as probe:
        return int(probe.getsockname()[1])


class Cable:
    """Joins QEMU's Ethernet frames to the gateway's UDP port, and stands in for its host's ARP."""

    def __init__(self, gateway_port: int) -> None:
        self.frames, self.datagrams = udp_socket(), udp_socket()
        self.gateway, self.qemu = (LOOPBACK, gateway_port), (LOOPBACK, free_port())
        self.node_mac = bytes(6)
        self.nic = (f"socket,udp={LOOPBACK}:{self.frames.getsockname()[1]},"
                    f"localaddr={LOOPBACK}:{self.qemu[1]}")
        threading.Thread(target=self._carry, daemon=True).start()

    def to_node(self, port: int, payload: bytes) -> None:
        header = struct.pack(">BBHIBB", 0x45, 0, 28 + len(payload), 0, 64, 17)
        addresses = socket.inet_aton(DESK) + socket.inet_aton(NODE)
        checksum = 0xFFFF - sum(struct.unpack(">9H", header + addresses)) % 0xFFFF
        self._send(b"\x08\0" + header + struct.pack(">H", checksum) + addresses
                   + struct.pack(">4H", port, port, 8 + len(payload), 0) + payload)

    def _send(self, typed: bytes) -> None:
        self.frames.sendto(self.node_mac + DESK_MAC + typed, self.qemu)

    def _from_node(self, frame: bytes) -> None:
        self.node_mac, desk = frame[6:12], socket.inet_aton(DESK)
        if frame[12:14] == b"\x08\x06" and frame[38:42] == desk:
            self._send(frame[12:20] + b"\0\2" + DESK_MAC + desk + frame[22:32])
        elif frame[:6] == DESK_MAC:
            self.datagrams.sendto(frame[42:34 + int.from_bytes(frame[38:40], "big")], self.gateway)

    def _carry(self) -> None:
        while True:
            for ready in select.select([self.frames, self.datagrams], [], [])[0]:
                data = ready.recv(2048)
                if ready is self.frames:
                    self._from_node(data)
                else:
                    self.to_node(SEAL_PORT, data)


def art_dmx(levels: bytes) -> bytes:
    return b"Art-Net\0\0\x50\0\x0e\0\0\1\0" + struct.pack(">H", len(levels)) + levels


def bars(levels: bytes) -> str:
    return "".join(" .:-=+*#"[level // 32] * 2 for level in levels[:LAMPS])


def show(console: Callable[[bytes], object], cable: Cable, line: Line) -> None:
    def cue(levels: bytes) -> None:
        deadline = time.monotonic() + PATIENCE
        while line.levels()[:LAMPS] != levels:
            if time.monotonic() > deadline:
                sys.exit("The node's DMX port did not follow the console.")
            console(art_dmx(levels))
            time.sleep(0.05)

    print("A console sends Art-Net to a gateway, which seals it for the node's firmware in QEMU.\n")
    print("  console              DMX port 1")
    for step in range(2 * LAMPS):
        levels = bytes(255 >> (step - lamp) % LAMPS for lamp in range(LAMPS))
        cue(levels)
        print(f"  [{bars(levels)}]   [{bars(line.levels())}]", flush=True)

    first = len(line.frames)
    for _ in range(20):
        cable.to_node(ARTNET_PORT, art_dmx(b"\xff" * LAMPS))
        time.sleep(0.03)
    if any(frame[:LAMPS] != levels for frame in line.frames[first:]):
        sys.exit("The node obeyed levels in clear.")
    print("\nSent straight to the node's cable, levels in clear changed nothing.")


def main(program: str, image: Path) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dmxseal-")))

        def run(command: str) -> None:
            done = subprocess.run([program, *command.split()], cwd=folder, capture_output=True)
            if done.returncode != 0:
                sys.exit(done.stderr.decode())

        def start(command: list[str]) -> None:
            process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                       stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)

        outside, inside = free_port(), free_port()
        run("keygen show.key")
        run("issue --key show.key --name demo --universes artnet:1 node.key")
        run(f"provision --key node.key --outside-address {NODE}/24 --peer {DESK} flash.bin")
        cable, line, console = Cable(outside), Line(folder / "line"), udp_socket()
        stack.callback(line.close)
        start([program, "gateway", "--key", "show.key", "--state", "state", "--no-discovery",
               "--listen", f"{LOOPBACK}:{outside}", "--udp-listen", f"{LOOPBACK}:{inside}"])
        start(qemu_command(image, Path("flash.bin"), cable.nic, [line]))
        show(lambda payload: console.sendto(payload, (LOOPBACK, inside)), cable, line)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve())
