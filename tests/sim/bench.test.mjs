// Sizes and ticks are the same on any machine. Times are not, and are left to the benchmarks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throngJson } from '../support/program.mjs';

const views = (...flags) => throngJson(['bench', 'views', '--clients', '200', '--side', '220', '--ticks', '20', ...flags]);

test('views are exact and small, and teams hide a sixth of them', () => {
  const [plain, jitter, teams] = [views(), views('--jitter'), views('--teams', '2')];
  for (const result of [plain, jitter, teams]) {
    assert.equal(result.mismatches, 0);
    assert.ok(result.updates_checked > 10000 && result.cpu_ms_per_tick > 0);
  }
  assert.ok(plain.bytes_per_update < 2.5 && jitter.bytes_per_update > plain.bytes_per_update);
  assert.ok(Math.abs(teams.visible_per_client / plain.visible_per_client - 5 / 6) < 0.05);
});

test('hand-offs, splits and merges hold inputs up for a tick or two', () => {
  const { zoning, added_input_latency: added } = throngJson(['bench', 'cluster', '--players', '10']);
  assert.deepEqual(zoning.map((row) => row.zones), [1, 2, 4, 16]);
  assert.ok(added.handoff_ticks <= 2 && added.split_ticks <= 3 && added.merge_ticks <= 3);
  assert.ok(added.node_death_seconds > 0.5 && added.node_death_seconds < 2);
});

test('a world on virtual time serves every player exactly, saves, and fills again after an outage', () => {
  const result = throngJson(['bench', 'scale', '--players', '400', '--seconds', '6', '--zones', '2', '--mirrors', '2', '--keepers', '1', '--outage']);
  assert.deepEqual([result.players, result.mismatches, result.failures], [400, 0, 0]);
  assert.ok(result.updates_checked > 1000 && result.saves > 0 && result.snapshots_per_second > 24, JSON.stringify(result));
  assert.ok(result.after_outage.joining_seconds < 2);
  for (const role of ['node', 'mirror', 'director', 'keeper', 'redis']) assert.ok(role in result.busiest_share && result.memory_mb[role] > 0, role);
});
