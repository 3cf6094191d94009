// The world serves Throng's SDK, so this page needs no build.
import { Client } from '/v1/sdk.js';

const metresASecond = 12; // As in server.c.
const pixelsAMetre = 14;
const canvas = document.querySelector('canvas');
const pen = canvas.getContext('2d');

// With its credential, this browser comes back as the same player. A second tab takes that player
// over, unless its address has another `?name=`.
const name = new URLSearchParams(location.search).get('name') ?? (localStorage.guestName ??= `Guest ${Date.now() % 1000}`);
const key = `starter credential of ${name}`;
const client = new Client({ name, credential: localStorage[key] });
client.onState((state) => {
  if (state === 'playing') localStorage[key] ??= client.credential;
  // The world may only have been started with the wrong data folder, so the player decides.
  if (client.joinStatus === 401 && localStorage[key] && confirm(`This world does not know ${name}. Start afresh?`)) {
    localStorage.removeItem(key);
    location.reload();
  }
  document.querySelector('footer').textContent =
    state === 'playing' ? 'Run with WASD, the arrows or the pointer' : `${state} ${client.reason}`;
});

const held = new Set();
let pointer;
onkeydown = ({ code }) => held.add(code);
onkeyup = ({ code }) => held.delete(code);
onblur = () => held.clear();
onpointerdown = onpointermove = onpointerup = (event) => (pointer = event.buttons ? event : undefined);

function readSteer() {
  const isHeld = (...codes) => Number(codes.some((code) => held.has(code)));
  const x = pointer ? pointer.x - innerWidth / 2 : isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft');
  const y = pointer ? pointer.y - innerHeight / 2 : isHeld('KeyS', 'ArrowDown') - isHeld('KeyW', 'ArrowUp');
  const length = Math.max(1, Math.hypot(x, y));
  return { x: x / length, y: y / length };
}

// The same step as `input` in server.c.
client.predict('steer', readSteer, (avatar, { x, y }, move) => {
  const stride = (metresASecond * client.tickSeconds) / Math.max(1, Math.hypot(x, y));
  move({ x: x * stride, y: y * stride });
});

function drawDisc({ x, y }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawGround({ min, max }) {
  pen.fillStyle = '#1b2a3d';
  pen.fillRect(min.x, min.y, max.x - min.x, max.y - min.y);
  for (let x = min.x + 5; x < max.x; x += 5) {
    for (let y = min.y + 5; y < max.y; y += 5) drawDisc({ x, y }, 0.1, '#38506e');
  }
}

function draw(now) {
  requestAnimationFrame(draw);
  const tick = client.drawTick(now);
  const centre = client.get('player', client.avatar)?.poseAt(tick);
  if (!centre) return;
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(pixelsAMetre * devicePixelRatio, pixelsAMetre * devicePixelRatio);
  pen.translate(-centre.x, -centre.y);
  pen.font = '0.9px system-ui';
  pen.textAlign = 'center';

  drawGround(client.geometry.bounds);
  for (const coin of client.all('coin')) drawDisc(coin.poseAt(tick), 0.5, '#ffcc4d');
  const players = client.all('player');
  for (const player of players) {
    const pose = player.poseAt(tick);
    drawDisc(pose, 0.8, player.id === client.avatar ? '#5ee6a8' : '#6ea8ff');
    pen.fillText(player.fields.name, pose.x, pose.y - 1.4);
  }
  const best = players.map(({ fields }) => fields).sort((a, b) => b.score - a.score);
  const lines = best.slice(0, 5).map((player) => `${player.score}\t${player.name}`);
  document.querySelector('#scores').textContent = lines.join('\n');
}
requestAnimationFrame(draw);
