import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throng, throngJson } from '../support/program.mjs';

test('the guarantees hold under crashes, pauses, partitions, wrong clocks and live changes', () => {
  const result = throngJson(['simulate', '--seeds', '200']);
  assert.equal(result.seeds, 200);
  assert.equal(result.violations, 0);
  for (const count of ['handoffs', 'crashes', 'pauses', 'partitions', 'clock_steps', 'live_changes']) {
    assert.ok(result[count] > 200, count);
  }
});

test('one seed gives one run', () => {
  const run = (seed) => throngJson(['simulate', '--seeds', '2', '--seed', seed]);
  assert.deepEqual(run('41'), run('41'));
  assert.notDeepEqual(run('41'), run('43'));
});

for (const rule of ['fence', 'inbox-position', 'wall-clock']) {
  test(`it notices when the ${rule} rule is broken, and prints the seed`, () => {
    const { status, stdout, stderr } = throng(['simulate', '--seeds', '12', '--break', rule, '--json']);
    assert.equal(status, 1);
    const { violations, failures } = JSON.parse(stdout);
    assert.ok(violations > 0);
    assert.match(stderr, new RegExp(`seed ${failures[0].seed}: `));
  });
}
