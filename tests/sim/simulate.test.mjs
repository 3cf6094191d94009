import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throngJson } from '../support/program.mjs';

test('the guarantees hold under every kind of harm', () => {
  const result = throngJson(['simulate', '--seeds', '16']);
  assert.equal(result.seeds, 16);
  assert.equal(result.violations, 0);
  const harm = ['crashes', 'pauses', 'partitions', 'log_losses', 'clock_steps', 'live_changes'];
  for (const count of [...harm, 'handoffs', 'visits', 'saves']) assert.ok(result[count] > 16, count);
});

test('one seed gives one run', () => {
  const run = (seed) => throngJson(['simulate', '--seeds', '1', '--seed', seed]);
  const first = run('41');
  assert.deepEqual(run('41'), first);
  assert.notDeepEqual(run('43'), first);
});
