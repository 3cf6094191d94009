// The Python example, on the real library and a real server.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { program } from '../../support/program.mjs';
import { startWorld } from '../../support/server.mjs';

test('walk.py joins, moves and lists what it sees', async (context) => {
  const server = await startWorld();
  context.after(() => server.stop());
  const { stdout } = await promisify(execFile)('python3', ['examples/python/walk.py', server.url], {
    env: { ...process.env, THRONG_CLIENT: join(dirname(program), 'libthrong-client.so') },
  });
  assert.ok(Number(stdout.match(/^Walked (\S+) m/)[1]) > 0, stdout);
  assert.match(stdout, /hero 'Python' at 2\d\d\.\d, 2\d\d\.\d/);
  assert.match(stdout, /^ {2}sky$/m);
});
