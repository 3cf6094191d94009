// Real peers as child processes, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { program } from '../support/program.mjs';

const PATIENCE_MS = 60000;

/** Polls until `check` gives something truthy, and returns that. */
export async function eventually(what, check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`it never happened that ${what}`);
}

/** The peer is killed when the test `t` ends. Peers in the same `folder` share a key. */
export async function startPeer(t, folder, flags) {
  const child = spawn(program, ['overlay', 'peer', ...flags], { cwd: folder });
  const exited = once(child, 'exit');
  t.after(() => child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const [, url, address] = await eventually('the peer started', () => {
    if (child.exitCode !== null) throw new Error(output);
    return output.match(/Play at (\S+)\n.*--join (\S+)\n/);
  });
  return {
    url,
    pid: child.pid,
    address,
    output: () => output,
    state: async () => (await fetch(`${url}v1/peer`)).json(),
    order: (order) => fetch(`${url}v1/peer`, { method: 'POST', body: JSON.stringify(order) }),
    /** Gives the exit code. */
    async stop(signal) {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
