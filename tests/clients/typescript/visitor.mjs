// A visitor of ../tour/scenario.mjs, on Node's own WebSocket where it has one.
import { Client } from './sdk.mjs';

globalThis.WebSocket ??= (await import('../../support/websocket.mjs')).WebSocket;

const [url, name] = process.argv.slice(2);
const client = new Client({ url, name, requirements: { latency_ms: 2000 } });
let [steps, asked, said] = [0, 0, ''];

function sayState() {
  const line = `state ${client.state} ${client.queuePosition} ${client.account}`;
  if (line !== said) console.log(line);
  said = line;
}
client.onState(sayState);
setInterval(sayState, 50).unref();

for (const type of ['visitor', 'fountain', 'statue']) {
  client.onEnter(type, () => console.log('entered', type));
  client.onLeave(type, () => console.log('left', type));
}
client.predict(
  'steer',
  () => {
    if (++steps % 5 === 0 && client.send('ask', { number: asked + 1 })) asked++;
    return { x: Math.cos(steps / 10), y: Math.sin(steps / 10) };
  },
  (avatar, { x, y }, move) => move({ x: x * 6 * client.tickSeconds, y: y * 6 * client.tickSeconds }),
);

const echoes = [];
client.onEvent('echo', (echo) => echoes.push(echo));
setInterval(() => {
  const own = client.get('visitor', client.avatar);
  for (const { number, edition } of own ? echoes.splice(0) : []) {
    const [drawn, { position }] = [own.poseAt(client.drawTick()), own.fields];
    const lead = Math.hypot(drawn.x - position.x, drawn.y - position.y);
    console.log(`echo ${number} ${edition} ${own.id} ${own.fields.name} ${client.corrections} ${lead} 0`);
  }
}, 16).unref();
client.onEvent('farewell', () => (client.close(), process.exit()));
