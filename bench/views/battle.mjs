// Everyone in a 60 m square, with jitter and the default bandwidth.
import { execFileSync } from 'node:child_process';

const FIGURES = {
  'us a player': 'us_per_client_per_tick',
  'near age p99, ticks': 'near_age_ticks_p99',
  'far age p99.9, ms': 'far_age_ms_p999',
  'bytes a second': 'bytes_per_client_per_second',
  'KB a player': 'kb_per_client',
  mismatches: 'mismatches',
};

function measure(players) {
  const flags = ['--clients', `${players}`, '--side', '60', '--jitter', '--bandwidth', '64000', '--ticks', '50'];
  const result = JSON.parse(execFileSync('build/throng', ['bench', 'views', '--json', ...flags]));
  const figures = Object.entries(FIGURES).map(([name, key]) => [name, Number(result[key].toPrecision(3))]);
  return { players, ...Object.fromEntries(figures) };
}

console.table([2000, 5000, 10000].map(measure));
