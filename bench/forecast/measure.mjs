import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { folder, save, tideTable } from '../../tests/forecast/histories.mjs';
import { program, throng, throngJson } from '../../tests/support/program.mjs';

const { HISTORIES, RECORD_SECONDS = '60' } = process.env;
const files = HISTORIES
  ? readdirSync(HISTORIES).filter((name) => name.endsWith('.csv')).map((name) => join(HISTORIES, name))
  : [save(tideTable(12000, 300), 'tide.csv')];
const rounded = (value) => Number(value.toPrecision(3));
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

function backtest(file, ahead) {
  const timed = ['-c', 'TIMEFORMAT=%U; time "$@"', 'bash', program, 'forecast', 'backtest', file, '--ahead', ahead, '--json'];
  const { stdout, stderr } = spawnSync('bash', timed, { encoding: 'utf8' });
  const { mae, coverage_95 } = JSON.parse(stdout);
  const plain = Number(spawnSync('build/bench/forecast/bench_plain_linear', [file, ahead]).stdout);
  return {
    series: basename(file, '.csv'),
    ahead: Number(ahead),
    ...Object.fromEntries(['last', 'holt_winters', 'linear', 'neural', 'auto'].map((name) => [name, rounded(mae[name])])),
    plain: rounded(plain),
    'auto / plain': rounded(mae.auto / plain),
    'calibrated / not': Number((mae.neural / mae.neural_uncalibrated).toFixed(3)),
    'under 95%': rounded(100 * coverage_95),
    'CPU s': rounded(Number(stderr.trim().split('\n').at(-1))),
  };
}

const rows = files.flatMap((file) => ['1', '6'].map((ahead) => backtest(file, ahead)));
console.table(rows);
console.log(`auto / plain, geometric mean: ${rounded(geometricMean(rows.map((row) => row['auto / plain'])))}`);

const planned = [join(HISTORIES ?? '', 'osrs-5min.csv'), files[0]].find(existsSync);
const { policies } = throngJson(['forecast', 'plan', planned, '--players-per-server', '100', '--startup', '30m']);
const [, buffer, percent, ours] = policies;
const ratio = (key) => rounded(ours[key] / Math.min(buffer[key], percent[key]));
console.table(policies.map(({ policy, margin, server_hours, idle_server_hours }) =>
  ({ policy, margin, 'server-hours': Math.round(server_hours), idle: Math.round(idle_server_hours) })));
console.log(`${basename(planned)}, forecast / the better buffer: idle ${ratio('idle_server_hours')}, cost ${ratio('cost')}`);

const recording = join(folder, 'bots.rec');
const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', folder];
throng(['run', ...places, '--bots', '200', '--for', RECORD_SECONDS, '--record', recording]);
const looks = [[1, 1], [2, 1], [2, 5], [10, 1], [2, 15]].filter(([step, ahead]) => 20 * step * ahead <= RECORD_SECONDS);
console.table(looks.map(([step, ahead]) => {
  const { mae, coverage_95 } = throngJson(['forecast', 'spatial', recording, '--step', `${step}s`, '--ahead', `${ahead}`]);
  const ratios = ['last', 'moving_average', 'smoothing', 'linear', 'neural_uncalibrated'].map((name) => [`/ ${name}`, rounded(mae.neural / mae[name])]);
  return { step, ahead, neural: rounded(mae.neural), ...Object.fromEntries(ratios), 'under 95%': rounded(100 * coverage_95) };
}));
