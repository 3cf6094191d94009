// Starts matches, bots, and Debian's own OpenArena. Its launchers name a public master server, so
// they run with that turned off, in a network namespace that has only loopback.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program, scratchFolder } from '../../support/program.mjs';
import { start, until } from '../../support/server.mjs';

const offline = ['+set', 'net_enabled', '1', '+set', 'net_ip', '127.0.0.1', '+set', 'cl_motd', '0'];
for (let master = 1; master <= 5; master++) offline.push('+set', `sv_master${master}`, '""');

/** Gives what `start` does, and `type(line)` for its console and `says(pattern)` to wait on it. */
function startConsole(command, args, env = {}) {
  const started = start(command, args, { stdio: 'pipe', env: { ...process.env, ...env } });
  started.child.stdin.on('error', () => {});
  const says = (pattern, from = 0) =>
    until(`${pattern}`, () => pattern.exec(started.errors().slice(from)), 120).catch((error) =>
      assert.fail(`${error.message} in:\n${started.errors().slice(-3000)}`),
    );
  return { ...started, says, type: (line) => started.child.stdin.write(`${line}\n`) };
}

function homeWith(name, lines) {
  const home = scratchFolder();
  mkdirSync(join(home, 'baseoa'));
  writeFileSync(join(home, 'baseoa', name), `${lines.join('\n')}\n`);
  return home;
}

/** `throng quake run`. Adds what it prints: `log`, `game_pid`, `redis_pid` and `mirrors`. */
export async function startMatch(args = []) {
  const match = startConsole(program, ['quake', 'run', '--udp', '127.0.0.1:0', '--json', ...args], { TMPDIR: scratchFolder() });
  await match.says(/the match is running/);
  const about = await until('its addresses', () => JSON.parse(match.output()));
  for (const { udp } of about.mirrors) await untilServing(udp);
  return { ...match, ...about };
}

/** `throng quake mirror`. Adds `udp`. */
export async function startMirror({ log }, args = []) {
  const mirror = startConsole(program, ['quake', 'mirror', ...args], { THRONG_LOG: log });
  const udp = await until('its address', () => mirror.output().trim());
  await untilServing(udp);
  return { ...mirror, udp };
}

/** The stock server, with no shim. Adds `udp`. */
export async function startStockServer(commands) {
  const home = homeWith('stock.cfg', ['set sv_maxclients 64', 'set sv_pure 0', ...commands]);
  const args = ['+set', 'dedicated', '1', '+set', 'net_port', '27960', '+set', 'fs_homepath', home];
  const server = startConsole('/usr/games/openarena-server', [...offline, ...args, '+exec', 'stock.cfg']);
  await untilServing('127.0.0.1:27960');
  return { ...server, udp: '127.0.0.1:27960' };
}

/** `throng quake bots`, once they are in. Adds `finish()`, which gives their results. */
export async function startBots(udp, args = []) {
  const bots = startConsole(program, ['quake', 'bots', udp, '--for', '0', '--wait', '60', '--json', ...args]);
  await bots.says(/bots are in/);
  return { ...bots, finish: async () => (await bots.stop(), JSON.parse(bots.output())) };
}

/** The stock client, on a screen of its own. Adds `home`. */
export async function startClient(udp, name) {
  const screen = start('Xvfb', ['-displayfd', '1', '-screen', '0', '640x480x24', '-nolisten', 'tcp', '-nolisten', 'unix']);
  const display = await until('Xvfb', () => screen.output().trim());
  const home = homeWith('autoexec.cfg', [`set name ${name}`, 'set com_maxfps 20', 'set activeAction "echo now playing"']);
  const settings = { r_mode: 3, r_fullscreen: 0, s_initsound: 0, cl_renderer: 'opengl1', com_introplayed: 1, r_picmip: 2, net_port: 27970, fs_homepath: home };
  const args = Object.entries(settings).flatMap(([key, value]) => ['+set', key, `${value}`]);
  const env = { DISPLAY: `:${display}`, LIBGL_ALWAYS_SOFTWARE: '1', SDL_VIDEODRIVER: 'x11', HOME: home };
  const client = startConsole('/usr/games/openarena', [...offline, ...args, '+connect', udp], env);
  return { ...client, home, stop: async () => (await client.stop('SIGKILL'), screen.stop('SIGTERM')) };
}

/** A browser's query. It is padded, so that a mirror answers without counting it. */
export async function query(udp, verb) {
  const socket = createSocket('udp4');
  const [host, port] = udp.split(':');
  socket.send(Buffer.from(`\xff\xff\xff\xff${verb} x`.padEnd(1400, '\0'), 'latin1'), Number(port), host);
  try {
    const [reply] = await once(socket, 'message', { signal: AbortSignal.timeout(500) });
    return reply.toString('latin1', 4);
  } finally {
    socket.close();
  }
}

const untilServing = (udp) => until(`a match at ${udp}`, () => query(udp, 'getinfo'));
