// What DONUT and Blue Banana are for. Simulated time is seeded, so none of this depends on the machine.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throngJson } from '../support/program.mjs';

const simulate = (...flags) =>
  throngJson(['overlay', 'simulate', '--peers', '800', '--for', '60', '--churn', '2h', ...flags]);

test('DONUT nears the optimal hops at less latency, on a cheap map', () => {
  const [none, donut, optimal] = ['none', 'donut', 'optimal'].map((name) => simulate('--shortcuts', name));
  assert.ok(donut.mean_hops < none.mean_hops / 2);
  assert.ok(donut.mean_hops < optimal.mean_hops * 1.05);
  assert.ok(donut.mean_latency_ms < optimal.mean_latency_ms * 0.85);
  assert.ok(Math.abs(donut.mean_shortcuts - optimal.mean_shortcuts) < 0.2);
  assert.ok(donut.map_bytes_per_peer_second <= 10);
});

test('prefetching spares travellers most transient failures', () => {
  const [off, on] = [['--no-prefetch'], []].map((flags) => simulate('--mobility', 'three-state', ...flags));
  assert.ok(on.transient_failures < off.transient_failures / 2);
  assert.ok(on.bytes_per_peer_second < off.bytes_per_peer_second * 1.02);
  assert.ok(on.delivered >= 0.999);
});
