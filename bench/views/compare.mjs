// Runs each size on both, in turns, and prints the best of each with their ratio. Other work on the
// machine only ever adds time.
import { execFileSync } from 'node:child_process';

const ROUNDS = 3;
const run = (command, args) => JSON.parse(execFileSync(command, args.map(String)));
const best = (results) => results.sort((a, b) => a.cpu_ms_per_tick - b.cpu_ms_per_tick)[0];
const rounded = (value) => Number(value.toPrecision(3));

function throng(clients, side, ...flags) {
  return run('build/throng', ['bench', 'views', '--clients', clients, '--side', side, '--json', ...flags]);
}

function compare(clients, side, jitter) {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(throng(clients, side, '--ticks', 50, ...(jitter ? ['--jitter'] : [])));
    theirs.push(run(process.execPath, ['bench/views/colyseus.mjs', clients, side, 10, jitter ? 'jitter' : '']));
  }
  const [throngs, colyseus] = [best(ours), best(theirs)];
  return {
    workload: `${clients} in ${side} m${jitter ? ', jitter' : ''}`,
    'in view': rounded(throngs.visible_per_client),
    ms: rounded(throngs.cpu_ms_per_tick),
    'Colyseus ms': rounded(colyseus.cpu_ms_per_tick),
    'times faster': rounded(colyseus.cpu_ms_per_tick / throngs.cpu_ms_per_tick),
    bytes: rounded(throngs.bytes_per_update),
    'Colyseus bytes': rounded(colyseus.bytes_per_update),
    mismatches: ours.reduce((sum, result) => sum + result.mismatches, 0),
  };
}

console.table([compare(1000, 1000), compare(4000, 1000), compare(1000, 100), compare(4000, 1000, true)]);

const [plain, teams] = [throng(4000, 1000), throng(4000, 1000, '--teams', 2)];
console.log(
  `With --teams 2: ${rounded(teams.cpu_ms_per_tick)} ms, ${rounded(teams.cpu_ms_per_tick / plain.cpu_ms_per_tick)} times ` +
    `the ${rounded(plain.cpu_ms_per_tick)} ms without; ${teams.mismatches} mismatches.`,
);
