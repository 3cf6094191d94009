import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throngJson } from '../../support/program.mjs';

test('gold moves between traders and rows through every fault, and none is lost or made', () => {
  const result = throngJson(['simulate', 'depot', '--seeds', '20', '--players', '2']);
  assert.equal(result.violations, 0);
  for (const count of ['crashes', 'log_losses', 'handoffs', 'saves', 'restores']) assert.ok(result[count] > 0, count);
});
