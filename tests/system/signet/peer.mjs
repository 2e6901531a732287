// A Sig-Net console, manager and fixture made of node-sig-net's packet routines.
//
//     node peer.mjs OWN_ADDRESS PASSPHRASE
//
// It sends a packet for each line of JSON on standard input, and prints one for each that it hears.
// That library has no choice of interface, and its groups are wrong above universe 100.
import dgram from "node:dgram";
import readline from "node:readline";
import * as signet from "node-sig-net";

const PORT = 5683, POLLS = "239.254.255.252", REPLIES = "239.254.255.253";
const [address, passphrase] = process.argv.slice(2);
const root = signet.deriveK0FromPassphrase(passphrase);
const senderKey = signet.deriveSenderKey(root);
const tuid = signet.parseTuidHex("7FF100000001");
const socket = dgram.createSocket({ type: "udp4", reuseAddr: true });
let seqNum = 0;

function send({ universe, slots, poll }) {
    const common = { mfgCode: 0, sessionId: 1, seqNum: ++seqNum, messageId: seqNum };
    if (poll) {
        socket.send(signet.buildPollPacket({
            ...common, managerTuid: tuid, mfgCode: 0x7ff1, productVariantId: 1,
            tuidLo: Buffer.from(poll, "hex"), tuidHi: Buffer.from(poll, "hex"),
            targetEndpoint: 0xffff, queryLevel: 2,
            managerGlobalKey: signet.deriveManagerGlobalKey(root),
        }), PORT, POLLS);
    } else {
        socket.send(signet.buildDMXPacket({
            ...common, universe, dmxData: Buffer.from(slots), tuid, endpoint: 1, senderKey,
        }), PORT, signet.calculateMulticastAddress(universe));
    }
}

socket.on("message", (bytes) => {
    const { uri, options, payload, tlvs } = signet.parsePacket(bytes);
    const key = uri.includes("/node/") ? signet.deriveCitizenKey(root) : senderKey;
    console.log(JSON.stringify({
        uri, genuine: signet.verifyPacketHmac(uri, options, payload, key) === 0,
        tlvs: Object.fromEntries(tlvs.map(({ typeId, value }) => [typeId, [...value]])),
    }));
});

socket.bind(PORT, () => {
    socket.setMulticastInterface(address);
    socket.setMulticastLoopback(false);
    for (const group of [signet.calculateMulticastAddress(1), REPLIES])
        socket.addMembership(group, address);
    readline.createInterface({ input: process.stdin }).on("line", (line) => send(JSON.parse(line)));
    console.log("ready");
});
