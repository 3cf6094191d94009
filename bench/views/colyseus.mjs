// The Views workload on @colyseus/schema, set up as its manual advises for speed: 16-bit fields, one
// shared encoding and then a StateView for each player, fed by a 50 m grid. It has no loss to mend.
// Usage: node colyseus.mjs CLIENTS SIDE TICKS [jitter]
import { Encoder, StateView, schema, t } from '@colyseus/schema';

const [clients, side, ticks] = process.argv.slice(2, 5).map(Number);
const jitter = process.argv[5] === 'jitter';
const [RADIUS, CELL, STRIDE, WARM_TICKS] = [100, 50, 5 / 25, 10];

const Walker = schema(
  { x: t.uint16(), y: t.uint16(), z: t.uint16(), yaw: t.uint16(), health: t.uint8() },
  'Walker',
);
const State = schema({ walkers: t.map(Walker).view() }, 'State');

let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;

Encoder.BUFFER_SIZE = 64 << 20;
const state = new State();
const encoder = new Encoder(state);
const players = Array.from({ length: clients }, (_, index) => {
  const walker = new Walker();
  state.walkers.set(String(index), walker);
  const [x, y] = [random() * side, random() * side];
  return { index, x, y, toX: x, toY: y, yaw: 0, health: 100, walker, view: new StateView(), seen: [] };
});

/** The game's own work, which is not timed. */
function walk(player) {
  const distance = Math.hypot(player.toX - player.x, player.toY - player.y);
  if (distance < STRIDE * (jitter ? 5 : 1)) {
    [player.toX, player.toY] = [random() * side, random() * side];
    player.yaw = Math.atan2(player.toY - player.y, player.toX - player.x);
  }
  let stride = STRIDE;
  if (jitter) {
    const off = Math.atan2(player.toY - player.y, player.toX - player.x) - player.yaw;
    player.yaw += Math.atan2(Math.sin(off), Math.cos(off)) / 10 + ((random() * 2 - 1) * Math.PI) / 9;
    stride *= 0.8 + random() * 0.4;
  }
  player.x = Math.min(side, Math.max(0, player.x + Math.cos(player.yaw) * stride));
  player.y = Math.min(side, Math.max(0, player.y + Math.sin(player.yaw) * stride));
  if (random() < 0.01) player.health = Math.floor(random() * 256);
}

const columns = Math.floor(side / CELL) + 1;
const cells = Array.from({ length: columns * columns }, () => []);
const [xs, ys] = [new Float32Array(clients), new Float32Array(clients)];
const marks = new Uint32Array(clients);
let mark = 0;
let spare = [];

function applyChanges() {
  for (const cell of cells) cell.length = 0;
  for (const { index, x, y, yaw, health, walker } of players) {
    walker.x = Math.round(x * 64);
    walker.y = Math.round(y * 64);
    walker.yaw = Math.round((yaw / (2 * Math.PI)) * 1024) & 1023;
    walker.health = health;
    xs[index] = x;
    ys[index] = y;
    cells[Math.floor(y / CELL) * columns + Math.floor(x / CELL)].push(index);
  }
}

/** Touches the StateView only for what entered or left. */
function updateView(player) {
  const { x, y, seen, view } = player;
  const [before, now] = [++mark, ++mark];
  const cellOf = (at) => Math.min(columns - 1, Math.max(0, Math.floor(at / CELL)));
  const found = spare;
  found.length = 0;
  for (let at = 0; at < seen.length; at++) marks[seen[at]] = before;
  for (let row = cellOf(y - RADIUS), lastRow = cellOf(y + RADIUS); row <= lastRow; row++) {
    for (let column = cellOf(x - RADIUS), last = cellOf(x + RADIUS); column <= last; column++) {
      const cell = cells[row * columns + column];
      for (let at = 0; at < cell.length; at++) {
        const other = cell[at];
        const dx = xs[other] - x;
        const dy = ys[other] - y;
        if (dx * dx + dy * dy > RADIUS * RADIUS) continue;
        if (marks[other] !== before) view.add(players[other].walker);
        marks[other] = now;
        found.push(other);
      }
    }
  }
  for (let at = 0; at < seen.length; at++) {
    if (marks[seen[at]] !== now) view.remove(players[seen[at]].walker);
  }
  [player.seen, spare] = [found, seen];
}

let [cpuMs, bytes, updates] = [0, 0, 0];
for (let tick = -WARM_TICKS; tick < ticks; tick++) {
  if (tick === 0) [cpuMs, bytes, updates] = [0, 0, 0];
  players.forEach(walk);
  const began = process.cpuUsage();
  applyChanges();
  players.forEach(updateView);
  const iterator = { offset: 0 };
  encoder.encode(iterator);
  const sharedOffset = iterator.offset;
  for (const player of players) {
    iterator.offset = sharedOffset;
    bytes += encoder.encodeView(player.view, sharedOffset, iterator).length;
    updates += player.seen.length;
  }
  encoder.discardChanges();
  const { user, system } = process.cpuUsage(began);
  cpuMs += (user + system) / 1000;
}
console.log(
  JSON.stringify({
    cpu_ms_per_tick: cpuMs / ticks,
    bytes_per_update: bytes / updates,
    visible_per_client: updates / ticks / clients,
  }),
);
