import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../support/program.mjs';
import { eventually, startPeer } from './real_peers.mjs';

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Whether some circle through a and b holds no other point. */
function areNeighbours(a, b, points) {
  const widest = { left: 0, right: 0 };
  for (const c of points.filter((point) => point !== a && point !== b)) {
    const cross = (a.x - c.x) * (b.y - c.y) - (a.y - c.y) * (b.x - c.x);
    const dot = (a.x - c.x) * (b.x - c.x) + (a.y - c.y) * (b.y - c.y);
    const side = cross > 0 ? 'left' : 'right';
    widest[side] = Math.max(widest[side], Math.atan2(Math.abs(cross), dot));
  }
  return a !== b && widest.left + widest.right < Math.PI;
}

async function allKnowTheirSurroundings(peers) {
  const states = await Promise.all(peers.map((peer) => peer.state()));
  const ids = (list) => list.map(({ id }) => id).sort().join();
  return states.every(
    (own) =>
      ids(own.nearby.filter((other) => other.neighbour)) ===
        ids(states.filter((other) => areNeighbours(own, other, states))) &&
      ids(own.nearby.filter((other) => other.in_view)) ===
        ids(states.filter((other) => other !== own && distance(own, other) <= own.view)),
  );
}

async function checkChat(peers, text) {
  const states = await Promise.all(peers.map((peer) => peer.state()));
  await peers[0].order({ say: text });
  for (const { x, y } of states) await peers[0].order({ say: `${text} to you`, to: [x, y] });
  for (const [index, peer] of peers.entries()) {
    const inEarshot = distance(states[0], states[index]) <= states[0].view;
    const expected = inEarshot ? [text, `${text} to you`] : [`${text} to you`];
    const heard = async () => (await peer.state()).chat.map((line) => line.text).filter((line) => line.startsWith(text));
    await eventually(`peer ${index} hears`, async () => (await heard()).length >= expected.length);
    assert.deepEqual((await heard()).sort(), expected);
  }
}

test('fifty real peers keep their world together while some are killed', async (t) => {
  let seed = 1;
  const anywhere = () => [0, 0].map(() => 400 + ((seed = (seed * 48271) % 2147483647) % 15000) / 100);
  const folder = scratchFolder();
  const peers = [];
  for (let index = 0; index < 50; index++) {
    const join = index > 0 ? ['--join', peers[index >> 1].address] : [];
    peers.push(await startPeer(t, folder, ['--at', anywhere().join(), ...join]));
  }
  await eventually('all have joined', () => allKnowTheirSurroundings(peers));
  await checkChat(peers, 'before');

  // The founder is among them.
  await Promise.all(peers.splice(0, 15).map((peer) => peer.stop('SIGKILL')));
  for (const peer of peers.slice(0, 5)) await peer.order({ teleport: anywhere() });
  await eventually('the survivors have closed the gaps', () => allKnowTheirSurroundings(peers));
  await checkChat(peers, 'after');

  const stranger = scratchFolder();
  await startPeer(t, stranger, []);
  const outsider = await startPeer(t, stranger, ['--join', peers[0].address]);
  await eventually('a peer with another key is told', () => outsider.output().includes('same key file'));
  assert.equal((await outsider.state()).joined, false);
});
