import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throngJson } from '../support/program.mjs';

test('in a battle of two teams, the near are fresh, the far wait their turn, and the hidden stay so', () => {
  const flags = ['--clients', '2000', '--side', '60', '--jitter', '--teams', '2', '--bandwidth', '32000', '--ticks', '20'];
  const result = throngJson(['bench', 'views', ...flags]);
  assert.equal(result.mismatches, 0);
  assert.ok(result.updates_checked > 100000 && result.bytes_per_client_per_second <= 32000);
  assert.equal(result.near_age_ticks_p99, 0);
  assert.ok(result.far_age_ms_p999 > 200 && result.far_age_ms_p999 <= 2000);
});
