import { Client } from '/v1/sdk.js';

const metresASecond = 10; // As in server.c.
const colours = { none: '#a9b7cb', red: '#ff7a7a', blue: '#6ea8ff', boots: '#ffcc4d', shield: '#5ee6a8' };
const canvas = document.querySelector('canvas');
const pen = canvas.getContext('2d');
const slots = [...document.querySelectorAll('button')];
const show = (id, text) => (document.getElementById(id).textContent = text);

// With its credential, this browser comes back as the same player. A second tab takes that player
// over, unless its address has another `?name=`.
const name = new URLSearchParams(location.search).get('name') ?? (localStorage.guestName ??= `Guest ${Date.now() % 1000}`);
const key = `flags credential of ${name}`;
const client = new Client({ name, credential: localStorage[key] });
client.onState((state) => {
  if (state === 'playing') localStorage[key] ??= client.credential;
  // The world may only have been started with the wrong data folder, so the player decides.
  if (client.joinStatus === 401 && localStorage[key] && confirm(`This world does not know ${name}. Start afresh?`)) {
    localStorage.removeItem(key);
    location.reload();
  }
  show('state', state === 'playing' ? 'Run with WASD or the arrows. Use items with 1, 2 and 3.' : `${state} ${client.reason}`);
});
client.onEvent('captured', (news) => show('news', `${news.name} captured a flag for ${news.side}`));

const held = new Set();
slots.forEach((button, slot) => (button.onclick = () => client.send('use', { slot })));
onkeydown = ({ code, key }) => {
  held.add(code);
  slots[key - 1]?.click();
};
onkeyup = ({ code }) => held.delete(code);
onblur = () => held.clear();

const isHeld = (...codes) => Number(codes.some((code) => held.has(code)));
const readSteer = () => ({
  x: isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft'),
  y: isHeld('KeyS', 'ArrowDown') - isHeld('KeyW', 'ArrowUp'),
});

// The same as `step` in server.c.
client.predict('steer', readSteer, (avatar, { x, y }, move) => {
  const speed = metresASecond * (avatar.boots_steps ? 1.6 : 1);
  const stride = (speed * client.tickSeconds) / Math.max(1, Math.hypot(x, y));
  move({ x: x * stride, y: y * stride });
  avatar.boots_steps = Math.max(0, avatar.boots_steps - 1);
});

function drawBox(x, y, width, height, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

function drawDisc({ x, y }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawFlag({ x, y }, side) {
  drawBox(x, y - 3, 0.2, 3, '#e8eef7');
  drawBox(x + 0.2, y - 3, 1.8, 1.2, colours[side]);
}

function drawPlayer({ id, fields }, pose) {
  if (fields.shielded) drawDisc(pose, 1.4, `${colours.shield}88`);
  if (id === client.avatar) drawDisc(pose, 1.05, 'white');
  drawDisc(pose, 0.8, colours[fields.side]);
  pen.fillText(fields.name, pose.x, pose.y + 2.2);
  if (fields.has_flag) drawFlag(pose, fields.side === 'red' ? 'blue' : 'red');
}

function draw(now) {
  requestAnimationFrame(draw);
  const bag = client.get('player', client.avatar)?.fields.bag;
  if (!bag) return;
  const tick = client.drawTick(now);
  const { max } = client.geometry.bounds;
  pen.resetTransform();
  pen.scale(canvas.width / max.x, canvas.width / max.x);
  pen.font = '1.2px system-ui';
  pen.textAlign = 'center';

  drawBox(0, 0, max.x / 2, max.y, '#33222d');
  drawBox(max.x / 2, 0, max.x / 2, max.y, '#1b2a45');
  for (const box of client.geometry.boxes) {
    drawBox(box.min.x, box.min.y, box.max.x - box.min.x, box.max.y - box.min.y, '#56657d');
  }
  for (const { fields } of client.all('base')) {
    drawDisc(fields.position, 3, `${colours[fields.side]}44`);
    if (fields.has_flag) drawFlag(fields.position, fields.side);
  }
  for (const { fields } of client.all('crate')) {
    drawBox(fields.position.x - 0.6, fields.position.y - 0.6, 1.2, 1.2, colours[fields.item]);
  }
  for (const player of client.all('player')) drawPlayer(player, player.poseAt(tick));

  for (const { fields } of client.all('team')) show(fields.side, fields.captures);
  slots.forEach((button, slot) => {
    button.textContent = `${slot + 1} ${bag[slot] ?? 'empty'}`;
    button.disabled = !bag[slot];
  });
}
requestAnimationFrame(draw);
