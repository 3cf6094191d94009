// Every kind of server, each under a cap on memory, and requests that `fetch` would not send.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { program, scratchFolder } from '../support/program.mjs';
import { start, until } from '../support/server.mjs';

export const KEY = 'test-key';

const commands = {
  world: ['run', '--udp', '127.0.0.1:0', '--set', 'steering=false'],
  puzzles: ['puzzle', 'serve', '--workers', '0'],
  forecast: ['forecast', 'serve'],
  overlay: ['overlay', 'peer'],
  replay: ['replay'],
};

/** Gives what `start` does, `url` and `port`. It must still be running when the test ends. */
export async function serve(t, kind, flags = [], { megabytes = 512, descriptors = 1024 } = {}) {
  const caps = [`--data=${megabytes << 20}`, `--nofile=${descriptors}`];
  const args = [...caps, program, ...commands[kind], '--http', '127.0.0.1:0', ...flags];
  const env = { ...process.env, THRONG_ADMIN_KEY: KEY };
  const server = start('prlimit', args, { cwd: scratchFolder(), env });
  t.after(async () => assert.equal(await server.stop(), 0, server.errors()));
  const address = () => /http:\/\/127.0.0.1:(\d+)/.exec(server.output() + server.errors());
  await until('an address', () => address() || server.child.exitCode !== null);
  assert.ok(address(), server.errors());
  const started = { ...server, url: address()[0], port: Number(address()[1]) };
  if (kind === 'world') await until('good health', async () => (await ask(started, 'GET /healthz')).status === 200);
  return started;
}

/** `route` is like 'GET /healthz'. Gives `status` and `text`, and the keys of a JSON answer. */
export async function ask({ url }, route, { key, body, headers = {}, agent = false } = {}) {
  const [method, path] = route.split(' ');
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  if (key !== undefined) headers = { ...headers, authorization: `Bearer ${key}` };
  const sent = request(url + path, { method, headers, agent, signal: AbortSignal.timeout(60000) }).end(text);
  const [response] = await once(sent, 'response');
  let answer = '';
  for await (const bytes of response) answer += bytes;
  const keys = response.headers['content-type'] === 'application/json' ? JSON.parse(answer) : {};
  return { ...keys, status: response.statusCode, text: answer };
}

/** Connects and sends `bytes`. Gives `socket`, `heard()` so far, and `closed`, a promise of all. */
export function dial({ port }, bytes) {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1').on('error', () => {});
  let heard = '';
  socket.on('data', (text) => (heard += text)).write(bytes, 'latin1');
  const closed = new Promise((resolve) => socket.on('close', () => resolve(heard)));
  return { socket, closed, heard: () => heard };
}
