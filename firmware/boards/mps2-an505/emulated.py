"""The QEMU node's command line, and DMX lines with simulated RDM fixtures. dmx.c has the marks."""
import itertools
import os
import select
import struct
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

MARK, BREAK, SILENCE = b"\xff", b"\xff\x00", b"\xff\x01"
RDM_START_CODE, FRAME_SIZE = 0xCC, 513
DISCOVER, GET, SET = 0x10, 0x20, 0x30
UNIQUE_BRANCH, MUTE, UN_MUTE = 0x0001, 0x0002, 0x0003
DEVICE_LABEL, START_ADDRESS = 0x0082, 0x00F0
ACK, NACK, UNKNOWN_PARAMETER = 0, 2, bytes(2)


def summed(message: bytes) -> bytes:
    return message + struct.pack(">H", sum(message))


class Fixture:
    """An RDM responder with a start address and a label. `uid` is written like 7ff0:00000001."""

    def __init__(self, uid: str) -> None:
        self.uid = bytes.fromhex(uid.replace(":", ""))
        self.muted = False
        self.values = {START_ADDRESS: b"\0\1", DEVICE_LABEL: b"simulated fixture"}

    def hear(self, request: bytes) -> bytes:
        """Returns what it says in answer to a sound request."""
        to = request[3:9]
        if to not in (self.uid, self.uid[:2] + b"\xff" * 4, b"\xff" * 6):
            return b""
        kind, parameter = struct.unpack_from(">BH", request, 20)
        data = request[24:-2]
        if (kind, parameter) == (DISCOVER, UNIQUE_BRANCH):
            return self._identify() if data[:6] <= self.uid <= data[6:] and not self.muted else b""

        result, data = self._obey(kind, parameter, data)
        if to != self.uid:
            return b""
        return summed(bytes([RDM_START_CODE, 1, 24 + len(data)]) + request[9:15] + self.uid
                      + struct.pack(">BBBHBHB", request[15], result, 0, 0, kind + 1, parameter,
                                    len(data)) + data)

    def _obey(self, kind: int, parameter: int, data: bytes) -> tuple[int, bytes]:
        if kind == DISCOVER and parameter in (MUTE, UN_MUTE):
            self.muted = parameter == MUTE
            return ACK, bytes(2)
        if parameter not in self.values:
            return NACK, UNKNOWN_PARAMETER
        if kind == SET:
            self.values[parameter] = data
            return ACK, b""
        return ACK, self.values[parameter]

    def _identify(self) -> bytes:
        def spread(data: bytes) -> bytes:
            return bytes(byte | filler for byte in data for filler in (0xAA, 0x55))
        encoded = spread(self.uid)
        return b"\xfe" * 7 + b"\xaa" + encoded + spread(summed(encoded)[-2:])


def collide(answers: Iterable[bytes]) -> bytes:
    """What a line carries when they speak at once: a low bit from anyone wins."""
    heard = bytearray()
    for column in itertools.zip_longest(*answers, fillvalue=0xFF):
        heard.append(0xFF)
        for byte in column:
            heard[-1] &= byte
    return bytes(heard)


class Line:
    """One DMX line, on the named pipes PATH.in and PATH.out. `frames` lists the slots of each."""

    def __init__(self, path: Path, fixtures: Sequence[Fixture] = ()) -> None:
        self.path, self.fixtures = path, fixtures
        self.frames: list[bytes] = []
        self.collisions = 0
        self._to_node, self._from_node = (self._make_pipe(end) for end in ("in", "out"))
        self._start_listening()

    def _start_listening(self) -> None:
        self._packet: bytearray | None = None
        self._marked = False
        self._running = True
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _stop_listening(self) -> None:
        self._running = False
        self._thread.join()

    def _make_pipe(self, end: str) -> int:
        os.mkfifo(f"{self.path}.{end}")
        return os.open(f"{self.path}.{end}", os.O_RDWR)

    def close(self) -> None:
        self._stop_listening()
        os.close(self._to_node)
        os.close(self._from_node)

    def reset(self) -> None:
        """Forgets all that the line carried. Call it when QEMU has ended: that may be in the middle
        of a mark, whose first half would hide the next start's break and join two frames."""
        self._stop_listening()
        for pipe in self._to_node, self._from_node:
            while select.select([pipe], [], [], 0)[0]:
                os.read(pipe, 65536)
        self.frames.clear()
        self._start_listening()

    def levels(self) -> bytes:
        """The slots of the latest frame, or none."""
        return self.frames[-1] if self.frames else b""

    def _listen(self) -> None:
        while self._running:
            if select.select([self._from_node], [], [], 0.1)[0]:
                select.select([], [], [], 0.002)  # QEMU writes a byte at a time.
                for byte in os.read(self._from_node, 65536):
                    self._take(byte)

    def _take(self, byte: int) -> None:
        marked, self._marked = self._marked, not self._marked and byte == MARK[0]
        if marked and byte == BREAK[1]:
            self._packet = bytearray()
        elif not self._marked and self._packet is not None:
            packet = self._packet
            packet.append(byte)
            if packet[0] == 0 and len(packet) == FRAME_SIZE:
                self.frames.append(bytes(packet[1:]))
            elif packet[0] == RDM_START_CODE and len(packet) > 2 and len(packet) == packet[2] + 2:
                self._answer(bytes(packet))

    def _answer(self, request: bytes) -> None:
        hearing = self.fixtures if summed(request[:-2]) == request else ()
        answers = [answer for fixture in hearing if (answer := fixture.hear(request))]
        self.collisions += len(answers) > 1
        heard = collide(answers)
        lead = BREAK if heard[:1] == bytes([RDM_START_CODE]) else b""
        os.write(self._to_node, lead + heard.replace(MARK, MARK + MARK) + SILENCE)


def qemu_command(image: Path, flash: Path, nic: str, lines: Sequence[Line]) -> list[str]:
    """`flash` is a FILE.bin from `dmxseal provision`, and `nic` is as for QEMU's -nic."""
    command = ["qemu-system-arm", "-M", "mps2-an505", "-display", "none", "-monitor", "none",
               "-kernel", str(image), "-nic", f"{nic},model=lan9118",
               "-semihosting-config", f"enable=on,target=native,arg={flash}"]
    for line in lines:
        command += ["-serial", f"pipe:{line.path}"]
    return command
