import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../support/program.mjs';

const small = ['overlay', 'simulate', '--peers', '40', '--for', '8', '--routes', '200'];
const folder = scratchFolder();
const data = '../shared/data/world';

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('every strategy delivers, and the seed decides the result', () => {
  const { comparison, ...result } = throngJson([...small, '--report', join(folder, 'report.html')]);
  assert.deepEqual(
    comparison.map(({ shortcuts, delivered }) => [shortcuts, delivered]),
    ['none', 'random', 'uniform', 'oscar', 'donut', 'optimal'].map((name) => [name, 1]),
  );
  assert.ok(result.map_bytes_per_peer_second > 0);
  assert.deepEqual(throngJson(small), result);
  assert.notEqual(throngJson([...small, '--seed', '2']).mean_latency_ms, result.mean_latency_ms);
});

test('a route takes half the round trip for each hop', () => {
  const result = throngJson([...small, '--latencies', file('even.csv', 'RTT\n80;80\n80;80\n')]);
  assert.ok(Math.abs(result.mean_latency_ms - 40 * result.mean_hops) < 1e-6);
});

test('the real inputs are read', { skip: !existsSync(data) && `${data} is absent` }, () => {
  const result = throngJson([
    ...small,
    ...['--density', `${data}/us-cities.csv`, '--latencies', `${data}/planetlab-rtt.tsv`],
    ...['--churn', `${data}/churn-fits.csv`, '--churn-system', 'KAD'],
    ...['--mobility', `${data}/dota-positions.csv`],
  ]);
  assert.ok(result.delivered > 0.95);
  assert.ok(result.delivered_exactly < result.delivered);
});

test('bad input names its place and its remedy', () => {
  const fits = 'system,unit,online_shape,online_scale,offline_shape,offline_scale\nkad,hours,1,2,1,2\n';
  for (const [flags, message] of [
    [['--shortcuts', 'donot'], /did you mean 'donut'/],
    [['--peers', '1'], /--peers is 1; use 2 to/],
    [['--peers', '30000', '--shortcuts', 'optimal'], /use at most 20000/],
    [['--density', 'unifrom'], /use hotspots, uniform, or a file/],
    [['--density', file('points.csv', 'x,y\n1,2\n3,north\n')], /points\.csv:3: column 2 is 'north'/],
    [['--latencies', file('ragged.tsv', '0\t1\t2\n1\t0\n2\t1\t0\n')], /ragged\.tsv:2: the row has 2 columns/],
    [['--latencies', file('tall.csv', '0,1\n1,0\n2,1\n')], /tall\.csv:1: .*give a square table/],
    [['--churn', file('fits.csv', fits), '--churn-system', 'skype'], /no system 'skype'; .*kad/],
    [['--mobility', file('trace.csv', 'x0,z0\n1,2\n')], /trace\.csv:1: the header has x0; add y0/],
    [['--report', join(folder, 'missing', 'report.html')], /cannot write the report into/],
  ]) {
    const { status, stderr } = throng([...small, ...flags]);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});
