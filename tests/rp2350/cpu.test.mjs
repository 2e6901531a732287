// The corrections that the harness makes to the emulator's arithmetic.
import assert from 'node:assert/strict';
import test from 'node:test';
import { bareChip } from './harness/board.mjs';
import { step } from './harness/cpu.mjs';

const RAM = 0x20000000;
const ONES = 0xffffffff;
const UMLAL = [0xfbe2, 0x0103]; // r0, r1, r2, r3
const UMAAL = [0xfbe2, 0x0163];
const SBCS = [0xeb72, 0x0003]; // r0, r2, r3
const SBCS_ONES = [0xf172, 0x30ff]; // r0, r2, #0xffffffff
const UADD8 = [0xfa82, 0xf043]; // r0, r2, r3
const USUB8 = [0xfac2, 0xf043];
const SEL = [0xfaa2, 0xf183]; // r1, r2, r3
const IT_CARRY_SET = 0xbf28;
const chip = bareChip();

function execute(halfwords, registers, carry = false) {
  const { regs } = chip.core[0];

  halfwords.forEach((halfword, index) => chip.writeUint16(RAM + 2 * index, halfword));
  regs.r.set(registers);
  regs.pc = RAM;
  regs.C = carry;
  while (regs.pc < RAM + 2 * halfwords.length) step(chip);
  return [regs.r[0], regs.r[1], regs.C];
}

test('long multiplies keep their low bits', () => {
  assert.deepEqual(execute(UMLAL, [2, 1, ONES, ONES]), [3, ONES, false]);
  assert.deepEqual(execute(UMAAL, [ONES, ONES, ONES, ONES]), [ONES, ONES, false]);
});

test('a multiply whose condition fails does nothing', () => {
  assert.deepEqual(execute([IT_CARRY_SET, ...UMAAL], [1, 2, 3, 4]), [1, 2, false]);
});

test('a borrow survives a subtrahend of all ones', () => {
  assert.deepEqual(execute(SBCS, [0, 0, 5, ONES]), [5, 0, false]);
  assert.deepEqual(execute(SBCS_ONES, [0, 0, 5, 0]), [5, 0, false]);
  assert.deepEqual(execute(SBCS, [0, 0, 5, 0], true), [5, 0, true]);
});

test('bytewise sums and differences steer a selection', () => {
  const registers = [0, 0, 0xff801020, 0x01803010];
  assert.deepEqual(execute([...UADD8, ...SEL], registers), [0x00004030, 0xff803010, false]);
  assert.deepEqual(execute([...USUB8, ...SEL], registers), [0xfe00e010, 0xff803020, false]);
});
