// A PL011 that takes time over its bits, with an RS-485 transceiver behind it. The emulator's UART
// sends at once and has no break.
import assert from 'node:assert/strict';
import { connected, UART, watchOutput } from './pins.mjs';
import { Registers } from './system.mjs';

const [DR, FR, IBRD, FBRD, LCR_H, CR] = [0x00, 0x18, 0x24, 0x28, 0x2c, 0x30];
const [BUSY, RX_EMPTY, TX_FULL, TX_EMPTY] = [1 << 3, 1 << 4, 1 << 5, 1 << 7];
const [BREAK, TWO_STOP_BITS, EIGHT_BITS_WITH_FIFO] = [0x01, 0x08, 0x70];
const FIFO = 32;
export const RECEIVED_BREAK = 0x500;

export class Uart {
  // What left the transmit pin. Times are in microseconds.
  bytes = [];
  packets = []; // { breakUs, markUs, startUs, endUs, longestPauseUs, driven, bytes }
  turns = []; // { atUs, driving }
  driving = false;
  onSent = () => {};

  #sending = [];
  #received = [];
  #divisor = 0;

  constructor(chip, base, pins) {
    Object.assign(this, { chip, pins });
    this.registers = new Registers(chip, base, {
      computed: { [DR]: () => this.#received.shift() ?? 0, [FR]: () => this.#flags() },
      onWrite: (offset, value) => {
        if (offset === DR) this.#queue(value & 0xff);
        if (offset === LCR_H) this.#setLine(value);
      },
    });
    this.shifted = chip.clock.createAlarm(() => this.#finishByte());
    watchOutput(chip, pins.drive, (driving) => {
      assert(driving || this.#sending.length === 0, 'the line is released inside a slot');
      this.driving = driving;
      this.turns.push({ atUs: chip.clock.micros, driving });
    });
  }

  get baud() {
    return this.chip.clkPeri / (16 * this.#divisor);
  }

  get stopBits() {
    return this.registers.values[LCR_H] & TWO_STOP_BITS ? 2 : 1;
  }

  // A word for the receive FIFO has come off the line.
  receive(word) {
    assert(!this.driving, 'the node drives the line against a responder');
    assert(connected(this.chip, this.pins.rx, UART), 'the receive pin is not connected');
    assert(this.#received.length < FIFO, 'the receive FIFO overflows');
    this.#received.push(word);
  }

  #flags() {
    const waiting = this.#sending.length - 1; // One is in the shift register.
    return (
      (waiting >= 0 ? BUSY : 0) |
      (waiting <= 0 ? TX_EMPTY : 0) |
      (waiting >= FIFO ? TX_FULL : 0) |
      (this.#received.length ? 0 : RX_EMPTY)
    );
  }

  #setLine(value) {
    const { values } = this.registers;
    const now = this.chip.clock.micros;
    const last = this.packets.at(-1);

    assert.equal(value & ~(BREAK | TWO_STOP_BITS), EIGHT_BITS_WITH_FIFO);
    assert.equal(this.#sending.length, 0, 'the line format changes inside a slot');
    this.#divisor = values[IBRD] + values[FBRD] / 64;
    if (value & BREAK)
      this.packets.push({ breakUs: now, longestPauseUs: 0, driven: this.driving, bytes: [] });
    else if (last) last.markUs ??= now;
  }

  #queue(byte) {
    assert(this.registers.values[CR] === 0x301 && this.baud > 0, 'the UART is not running');
    assert(connected(this.chip, this.pins.tx, UART), 'the transmit pin is not connected');
    assert(this.#sending.length <= FIFO, 'the transmit FIFO overflows');
    if (this.#sending.push(byte) === 1) this.#startByte();
  }

  #startByte() {
    const now = this.chip.clock.micros;
    const packet = this.packets.at(-1);

    if (packet) {
      packet.startUs ??= now;
      packet.longestPauseUs = Math.max(packet.longestPauseUs, now - (packet.endUs ?? now));
      packet.driven &&= this.driving;
    }
    this.shifted.schedule(((9 + this.stopBits) * 1e9) / this.baud);
  }

  #finishByte() {
    const byte = this.#sending.shift();
    const packet = this.packets.at(-1);

    if (packet) {
      packet.bytes.push(byte);
      packet.endUs = this.chip.clock.micros;
    } else {
      this.bytes.push(byte);
    }
    if (this.#sending.length) this.#startByte();
    else if (packet) this.onSent(packet);
  }
}
