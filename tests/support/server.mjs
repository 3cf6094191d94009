// Starts servers on free loopback ports, and stops them by their process ids.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { program, scratchFolder } from './program.mjs';

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** Gives `child`, `output()` and `errors()` so far, `ended` (its exit code) and `stop()`. */
export function start(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (bytes) => (text[name] += bytes));
  running.add(child);
  const ended = once(child, 'close').then(([code]) => (running.delete(child), code));
  const stop = (signal = 'SIGINT') => (child.kill(signal), ended);
  return { child, ended, stop, output: () => text.stdout, errors: () => text.stderr };
}

/** Repeats `attempt` until it gives something, and returns that. */
export async function until(what, attempt, seconds = 60) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50)) {
    const result = await Promise.resolve().then(attempt).catch(() => undefined);
    if (result) return result;
  }
  return assert.fail(`gave up waiting for ${what}`);
}

/** It is below Linux's range for outgoing connections, one of which could take it before its server starts, or restarts. */
export function freePort() {
  return until('a free port', async () => {
    const port = randomInt(10000, 32768);
    const server = createServer().listen(port, '127.0.0.1');
    await once(server, 'listening');
    await new Promise((resolve) => server.close(resolve));
    return port;
  });
}

/** Adds `url` (with no slash at its end) to a process that prints one. */
export async function withUrl(process) {
  await until('a URL', () => process.output().includes('\n') || process.child.exitCode !== null);
  assert.match(process.output(), /^https?:/, process.errors());
  return { ...process, url: process.output().trim().replace(/\/$/, '') };
}

/** Asks a route under /v1 with the admin key, and gives its answer. */
export async function askAdmin({ url, data }, path, body) {
  const key = JSON.parse(readFileSync(join(data, 'keys.json'))).admin_key;
  const response = await fetch(`${url}/v1/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${key}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(5000),
  });
  const answer = await response.json();
  assert.equal(response.status, 200, answer.error);
  return answer;
}

export function admin(server, action, body) {
  return askAdmin(server, `admin/${action}`, body);
}

/** `throng run` with these arguments. Gives what `start` does, and `url` and `data`. */
export async function startWorld(args = []) {
  const data = scratchFolder();
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
  // The example steers itself, so its layout would depend on how busy this machine is.
  const isExample = !args.length || args[0].startsWith('-');
  const steady = isExample && !args.some((each) => each.startsWith('steering=')) ? ['--set', 'steering=false'] : [];
  return { ...(await withUrl(start(program, ['run', ...places, ...steady, ...args]))), data };
}

/** The text of /metrics. `url` may be a mirror's, with the `data` of its director. */
export async function metricsText({ url, data }) {
  const key = JSON.parse(readFileSync(join(data, 'keys.json'))).admin_key;
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${key}` } });
  assert.equal(response.status, 200);
  return response.text();
}

/** The sum of a metric's samples whose labels hold `label`. */
export async function metric(server, name, label = '') {
  const lines = (await metricsText(server)).split('\n');
  const samples = lines.filter((line) => line.split(/[{ ]/)[0] === name && line.includes(label));
  return samples.reduce((sum, line) => sum + Number(line.split(' ')[1]), 0);
}

/** A Redis, or $REDIS_SERVER, that saves nothing. Gives what `start` does, and `url` and `port`. */
export async function startRedis({ host = '127.0.0.1', port, password, flags = [] } = {}) {
  port ??= await freePort();
  const args = ['--bind', host, '--port', `${port}`, '--save', '', '--dir', scratchFolder(), ...flags];
  const redis = start(process.env.REDIS_SERVER ?? 'redis-server', password ? [...args, '--requirepass', password] : args);
  await until('Redis', () => redis.output().includes('Ready to accept'));
  return { ...redis, port, url: `redis://${password ? `:${password}@` : ''}${host}:${port}` };
}
