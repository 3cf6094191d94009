import { Client } from '/v1/sdk.js';

const metresASecond = 6; // As in server.c.
const colours = { red: '#ff7a7a', blue: '#6ea8ff' };
const [closeMetres, sparkMs, tapMs] = [45, 300, 200];
const canvas = document.querySelector('canvas');
const pen = canvas.getContext('2d');
const show = (id, text) => (document.getElementById(id).textContent = text);

const name = new URLSearchParams(location.search).get('name') ?? `Guest ${Date.now() % 1000}`;
const client = new Client({ name });
client.onState((state) => {
  const help = 'Run with WASD, the arrows or by holding. Tap a soldier to keep your eye on them.';
  show('state', state === 'playing' ? help : `${state} ${client.reason}`);
});

let sparks = [];
client.onEvent('clash', ({ at }) => {
  // A page that is hidden draws nothing, and so would never drop them.
  if (!document.hidden) sparks.push({ ...at, until: performance.now() + sparkMs });
});

/** The place at the middle of the canvas, and its pixels a metre. */
const camera = { x: 0, y: 0, scale: 1, isWide: false };
document.querySelector('button').onclick = ({ target }) => {
  camera.isWide = !camera.isWide;
  target.textContent = camera.isWide ? 'Close up' : 'Whole field';
};

// Steering

const held = new Set();
onkeydown = ({ code }) => held.add(code);
onkeyup = ({ code }) => held.delete(code);
onblur = () => held.clear();

let press;
const placeOf = ({ offsetX, offsetY }) => ({
  x: camera.x + (offsetX * devicePixelRatio - canvas.width / 2) / camera.scale,
  y: camera.y + (offsetY * devicePixelRatio - canvas.height / 2) / camera.scale,
});
canvas.onpointerdown = (event) => (press = { event, since: performance.now() });
canvas.onpointermove = (event) => press && (press.event = event);
canvas.onpointerleave = () => (press = undefined);
canvas.onpointerup = (event) => {
  if (press && performance.now() - press.since < tapMs) markNearest(placeOf(event));
  press = undefined;
};

function markNearest({ x, y }) {
  const distance = ({ fields: { position } }) => Math.hypot(position.x - x, position.y - y);
  const [nearest] = client.all('soldier').sort((one, other) => distance(one) - distance(other));
  if (nearest) client.send('mark', { soldier: nearest.id });
}

function readSteer() {
  const self = client.predicted?.position;
  if (self && press && performance.now() - press.since >= tapMs) {
    const { x, y } = placeOf(press.event);
    const length = Math.max(1, Math.hypot(x - self.x, y - self.y));
    return { x: (x - self.x) / length, y: (y - self.y) / length };
  }
  const isHeld = (...codes) => Number(codes.some((code) => held.has(code)));
  return {
    x: isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft'),
    y: isHeld('KeyS', 'ArrowDown') - isHeld('KeyW', 'ArrowUp'),
  };
}

// The same as `walk` in server.c.
client.predict('steer', readSteer, (avatar, { x, y }, move) => {
  const stride = (metresASecond * client.tickSeconds) / Math.max(1, Math.hypot(x, y));
  move({ x: x * stride, y: y * stride });
});

// Drawing

function aimCamera(self) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const { max } = client.geometry.bounds;
  const wide = { x: max.x / 2, y: max.y / 2, scale: Math.min(width / max.x, height / max.y) };
  const closeScale = Math.sqrt(width * height) / closeMetres;
  const within = (at, pixels, most) => Math.min(Math.max(at, pixels / closeScale / 2), most - pixels / closeScale / 2);
  const close = { x: within(self.x, width, max.x), y: within(self.y, height, max.y), scale: closeScale };
  const { x, y, scale } = Object.assign(camera, camera.isWide ? wide : close);
  pen.reset();
  pen.setTransform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - y * scale);
}

function drawBox({ min, max }, colour) {
  pen.fillStyle = colour;
  pen.fillRect(min.x, min.y, max.x - min.x, max.y - min.y);
}

function isOnScreen({ x, y }) {
  const [across, down] = [canvas.width, canvas.height].map((pixels) => pixels / camera.scale / 2 + 1);
  return Math.abs(x - camera.x) < across && Math.abs(y - camera.y) < down;
}

/** An arrowhead, which fades with its wounds. */
function drawSoldier({ side, health }, { x, y, facing }) {
  const [ahead, aside] = [Math.cos(facing) * 0.55, Math.sin(facing) * 0.55];
  pen.globalAlpha = 0.4 + (0.6 * health) / 100;
  pen.fillStyle = colours[side];
  pen.beginPath();
  pen.moveTo(x + ahead, y + aside);
  pen.lineTo(x - 0.7 * (ahead + aside), y + 0.7 * (ahead - aside));
  pen.lineTo(x - 0.7 * (ahead - aside), y - 0.7 * (ahead + aside));
  pen.fill();
}

function drawRing({ x, y }, colour, label) {
  const pixel = devicePixelRatio / camera.scale;
  const radius = Math.max(0.9, 7 * pixel);
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 2 * pixel, textAlign: 'center' });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
  pen.font = `bold ${13 * pixel}px system-ui`;
  pen.fillText(label, x, y - radius - 5 * pixel);
}

function draw(now) {
  requestAnimationFrame(draw);
  const self = client.get('soldier', client.avatar);
  if (!self) return;
  const tick = client.drawTick(now);
  aimCamera(self.poseAt(tick));
  drawBox(client.geometry.bounds, '#18251f');
  for (const box of client.geometry.boxes) drawBox(box, '#8794a8');

  const soldiers = client.all('soldier');
  for (const soldier of soldiers) {
    const pose = soldier.poseAt(tick);
    if (isOnScreen(pose)) drawSoldier(soldier.fields, pose);
  }
  sparks = sparks.filter(({ until }) => until > now);
  pen.fillStyle = '#ffe9a8';
  for (const { x, y, until } of sparks) {
    pen.globalAlpha = Math.min((until - now) / sparkMs, 1);
    pen.fillRect(x - 0.15, y - 0.15, 0.3, 0.3);
  }
  pen.globalAlpha = 1;
  const quarry = client.get('soldier', self.fields.quarry);
  if (quarry) drawRing(quarry.poseAt(tick), '#ffcc4d', `${quarry.fields.name} ${quarry.fields.health}`);
  drawRing(self.poseAt(tick), 'white', `${self.fields.name} ${self.fields.health}`);

  for (const { fields } of client.all('army')) show(fields.side === 'red' ? 'blue' : 'red', fields.fallen);
  show('seen', soldiers.length.toLocaleString('en'));
  show('kills', self.fields.kills);
}
requestAnimationFrame(draw);
