// Blind players over WebSocket, who each answer a snapshot with an input as a page would. Prints
// how many are connected when it is stopped. Usage: node browsers.mjs URL COUNT
import { WebSocket } from '../../tests/support/websocket.mjs';

const [url, count] = [process.argv[2], Number(process.argv[3])];
const JOINS_AT_ONCE = 32;
/** The Views game's `pulse`, as a blob: its type, and a patch that sets nothing. */
const PULSE = [2, 2, 0];
const sockets = [];

/** It takes no more of the protocol than it needs to acknowledge. Nothing is lost or reordered. */
function play(socket) {
  const reply = Buffer.from([1, 0, 0, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, ...PULSE]);
  let [repliedBeat, nextInput] = [-1, 1];
  socket.onmessage = ({ data }) => {
    reply.writeUInt16LE(data.readUInt16LE(1), 1);
    if (data[0] & 1) {
      const size = data[15] < 128 ? data[15] : (data[15] & 127) + data[16] * 128;
      reply.writeUInt32LE(data.readUInt32LE(11) + size, 7);
    }
    if (data.readUInt16LE(3) === repliedBeat) return;
    repliedBeat = data.readUInt16LE(3);
    // An input that came too soon for the mirror is lost, so count on from what was applied.
    const applied = data.readUInt16LE(9);
    if (((nextInput - applied) & 0xffff) > 8) nextInput = applied + 1;
    reply.writeUInt16LE(nextInput++ & 0xffff, 11);
    // After the rest of this snapshot, which came in the same read.
    process.nextTick(() => socket.send(reply));
  };
}

async function joinInTurn() {
  while (sockets.length < count) {
    const number = sockets.push(undefined) - 1;
    const body = JSON.stringify({ name: `Page ${number}` });
    const answer = await fetch(`${url}/v1/join`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    const { connect_token: token, websocket_url: address } = await answer.json();
    const socket = new WebSocket(address);
    socket.onopen = () => socket.send(Buffer.from(token, 'base64'));
    play(socket);
    sockets[number] = socket;
  }
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    const connected = sockets.filter((each) => each?.readyState === WebSocket.OPEN).length;
    console.log(JSON.stringify({ connected, errors: count - connected }));
    process.exit();
  });
}
await Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinInTurn));
