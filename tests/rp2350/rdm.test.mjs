// rp2350-node.uf2 as an RDM controller, with the timing of each turn of the line checked.
import assert from 'node:assert/strict';
import test from 'node:test';
import { INSIDE } from './harness/files.mjs';
import {
  artDmx,
  artnet,
  checkRefresh,
  cue,
  Fixture,
  lastLevels,
  rdm,
} from './harness/lighting.mjs';
import { Rig } from './harness/rig.mjs';

const ARTNET = `${INSIDE}:6454`;
const [TOD_DATA, TOD_CONTROL, ART_RDM] = [0x8100, 0x8200, 0x8300];
const DEVICE_LABEL = 0x0082;
const UID = [0x7f, 0xf0, 0x12, 0x34, 0x56, 0x78];
const CONSOLE = [0x7f, 0xf0, 0, 0, 0, 1];
const SPARE = Array(8).fill(0);
const LONGEST_REQUEST_US = 20000; // Of those below, with its answer.

const replies = (rig, opcode) => rig.desk.packets.filter((p) => p.readUInt16LE(8) === opcode);

function getLabel(rig, universe, to) {
  const request = rdm({ to, from: CONSOLE, pid: DEVICE_LABEL });
  rig.desk.packets.length = 0;
  rig.desk.send(ARTNET, artnet(ART_RDM, [1, ...SPARE, 0, 0, universe, ...request.slice(1)]));
}

for (const universe of [0, 1]) {
  test(`port ${universe + 1} finds and questions a fixture between frames of levels`, async (t) => {
    const rig = new Rig(t);
    const port = rig.board.ports[universe];
    const label = 'a label longer than the 32 bytes that the receive FIFO holds'.repeat(3);
    const fixture = new Fixture(port, UID, label);

    await rig.link();
    rig.desk.send(ARTNET, artDmx(universe, cue(5)));
    rig.desk.send(ARTNET, artnet(TOD_CONTROL, [0, ...SPARE, 0, 1, universe]));
    const isUid = (table) => table.subarray(28).equals(Buffer.from(UID));
    await rig.until(() => replies(rig, TOD_DATA).some(isUid), 1000);

    for (fixture.delayUs of [176, 2800]) {
      getLabel(rig, universe, UID);
      const answer = await rig.until(() => replies(rig, ART_RDM)[0], 200);
      assert.equal(answer.subarray(47, 47 + answer[46]).toString(), label);
    }

    // A fixture that has gone leaves the node to take the line back by itself.
    const requests = () => port.packets.filter(({ bytes }) => bytes[0] === 0xcc).length;
    const before = requests();
    port.onSent = () => {};
    getLabel(rig, universe, UID);
    await rig.run(100);
    assert(requests() > before);
    assert.deepEqual(replies(rig, ART_RDM), []);

    checkRefresh(port, LONGEST_REQUEST_US);
    assert.deepEqual(lastLevels(port), cue(5));
  });
}
