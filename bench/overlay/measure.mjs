// Simulated time does not depend on the machine's load, so the runs share its cores.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';

const data = '../shared/data/world';
const hasData = existsSync(data);
const latency = hasData ? ['--latencies', `${data}/planetlab-rtt.tsv`] : [];
const churn = ['--churn', hasData ? `${data}/churn-fits.csv` : '133m'];
if (!hasData) console.log(`${data} is absent, so latency and churn are made up.`);

async function simulate(...flags) {
  const common = ['overlay', 'simulate', '--json', '--seed', process.env.SEED ?? '1', ...latency];
  return JSON.parse((await promisify(execFile)('build/throng', [...common, ...flags])).stdout);
}

const underChurn = (...flags) => simulate('--peers', '2500', ...churn, ...flags);
const rounded = (value, digits) => Number(value.toFixed(digits));
const percent = (share) => `${(100 * share).toFixed(3)}%`;
const change = (value, base) => `${value >= base ? '+' : ''}${(100 * (value / base - 1)).toFixed(1)}%`;

async function compare(title, names, ...flags) {
  const results = await Promise.all(names.map((name) => underChurn('--shortcuts', ...name.split(' '), ...flags)));
  const optimal = results[names.indexOf('optimal')];
  const rows = results.map((result) => ({
    hops: rounded(result.mean_hops, 2),
    'hops to optimal': change(result.mean_hops, optimal.mean_hops),
    ms: rounded(result.mean_latency_ms, 0),
    'ms to optimal': change(result.mean_latency_ms, optimal.mean_latency_ms),
    delivered: result.delivered,
    links: rounded(result.mean_shortcuts, 1),
    'map or walks B/s': rounded(result.map_bytes_per_peer_second + result.sampling_bytes_per_peer_second, 1),
  }));
  console.log(title);
  console.table(Object.fromEntries(names.map((name, index) => [name, rows[index]])));
}

async function prefetch(mobility) {
  const [off, on] = await Promise.all(
    [['--no-prefetch'], []].map((flags) => underChurn('--mobility', mobility, ...flags, '--crash', '0.3')),
  );
  console.log(`Prefetching, with ${mobility}:
  transient failures  ${percent(off.transient_failures)} to ${percent(on.transient_failures)} (${change(on.transient_failures, off.transient_failures)})
  bytes a peer a second  ${off.bytes_per_peer_second.toFixed(0)} to ${on.bytes_per_peer_second.toFixed(0)} (${change(on.bytes_per_peer_second, off.bytes_per_peer_second)})
  delivered  ${percent(on.delivered)} (exactly: ${percent(on.delivered_exactly)})
  repair after 30% vanish  ${on.repair_seconds} s`);
}

async function scale() {
  console.log('Stationary peers, for 60 s:');
  const rows = [];
  for (const peers of [2500, 100000]) {
    const result = await simulate('--peers', `${peers}`, '--for', '60', '--routes', '100000', '--resources');
    const { mean_hops: hops, delivered, cpu_seconds: cpu, peak_mb: megabytes } = result;
    rows.push({ peers, hops, 'hops / log² N': rounded(hops / Math.log2(peers) ** 2, 4), delivered, cpu, megabytes });
  }
  console.table(rows);
}

await compare('2,500 peers in hot spots, under churn:', ['none', 'random', 'uniform', 'oscar', 'donut', 'optimal']);
await prefetch('three-state');
if (process.env.FULL) {
  await compare('With the choice by latency taken away or given:', ['donut --candidates 1', 'optimal --candidates 4', 'optimal']);
  await compare('Moving:', ['donut', 'optimal'], '--mobility', 'three-state');
  if (hasData) {
    await compare('In US cities:', ['random', 'uniform', 'oscar', 'donut', 'optimal'], '--density', `${data}/us-cities.csv`);
    await prefetch(`${data}/dota-positions.csv`);
  }
  await scale();
}
