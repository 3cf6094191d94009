import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { program, throng, throngJson } from '../support/program.mjs';
import { start, until } from '../support/server.mjs';
import { folder, save, tide, tideTable, walkersTable } from './histories.mjs';

const history = save(tideTable(3000, 900));
const forecast = (...args) => throngJson(['forecast', ...args]);

test('auto beats every classic predictor, and its bound holds', () => {
  const { samples, step_seconds, mae, coverage_95 } = forecast('backtest', history, '--ahead', '6', '--holdout', '0.3');
  assert.deepEqual([samples, step_seconds], [3000, 900]);
  for (const name of ['last', 'average', 'moving_average', 'smoothing', 'seasonal', 'holt_winters']) {
    assert.ok(Math.max(mae.auto, mae.neural) < mae[name], JSON.stringify(mae));
  }
  assert.ok(coverage_95 > 0.93 && coverage_95 < 0.975, `${coverage_95}`);
});

test('the networks learn what no line can', () => {
  let value = 0.3;
  const rows = Array.from({ length: 4000 }, (_, step) => `${step * 60},${1000 * (value = 3.9 * value * (1 - value))}`);
  const { mae } = forecast('backtest', save(rows.join('\n')));
  assert.ok(mae.neural < 0.8 * mae.linear, JSON.stringify(mae));
});

test('a constant and an all-zero history have no error', () => {
  for (const level of [0, 70]) {
    const file = save(Array.from({ length: 500 }, (_, step) => `${step * 60},${level}`).join('\n'));
    assert.deepEqual(new Set(Object.values(forecast('backtest', file).mae)), new Set([0]));
    const { policies, schedule } = forecast('plan', file, '--players-per-server', '10');
    assert.deepEqual(policies.map((each) => each.idle_server_hours), [0, 0, 0, 0]);
    assert.equal(schedule[23].servers, level / 10);
  }
});

test('training that is stopped and resumed ends with the same model', async () => {
  const [whole, parts] = [join(folder, 'whole.model'), join(folder, 'parts.model')];
  const flags = ['train', history, '--horizon', '2h', '--save'];
  assert.equal(forecast(...flags, whole).converged, true);

  const training = start(program, ['forecast', ...flags, parts, '--eras', '4']);
  await until('the first era', () => existsSync(parts));
  assert.equal(await training.stop('SIGINT'), 0);
  assert.match(training.errors(), /stopped after era \d; add --resume/);
  forecast(...flags, parts, '--resume');
  assert.ok(readFileSync(whole).equals(readFileSync(parts)));

  const coming = forecast('predict', whole).forecast;
  assert.equal(coming.length, 8);
  for (const { time, players, low_95, low_80, high_80, high_95 } of coming) {
    assert.ok(Math.abs(players / tide(Date.parse(time) / 1000) - 1) < 0.03, `${players} at ${time}`);
    assert.ok(low_95 < low_80 && low_80 < players && players < high_80 && high_80 < high_95);
  }
  const later = forecast('predict', save(tideTable(3004, 900)), '--model', whole).forecast;
  assert.equal(later[0].time, coming[4].time);
});

test('train replaces nothing but a model', () => {
  const { status, stderr } = throng(['forecast', 'train', save(readFileSync(history, 'utf8')), '--save', history]);
  assert.equal(status, 2);
  assert.match(stderr, /not a forecast model; remove it, or give another --save/);
});

test('ten minutes of history give a forecast', () => {
  const file = save(Array.from({ length: 10 }, (_, minute) => `${minute * 60},${200 + 10 * minute}`).join('\n'));
  const [next] = forecast('predict', file, '--horizon', '5m').forecast;
  assert.ok(next.players >= 290 && next.players <= 305 && next.high_95 > 305 && next.high_95 < 400, JSON.stringify(next));
});

test('the plan idles less than a buffer, at the same shortfall', () => {
  const { policies, schedule } = forecast('plan', history, '--players-per-server', '20', '--startup', '30m', '--shortfall', '0.1%');
  const [fixed, buffer, percent, ours] = policies;
  assert.ok(policies.every((each) => each.unserved_percent <= 0.1));
  assert.ok(ours.idle_server_hours < 0.5 * Math.min(buffer.idle_server_hours, percent.idle_server_hours));
  assert.ok(ours.cost < buffer.cost && buffer.cost < fixed.cost);
  assert.equal(schedule.length, 24);
  for (const { ready_at, servers } of schedule) {
    const peak = Math.max(...[0, 900, 1800, 2700].map((offset) => tide(Date.parse(ready_at) / 1000 + offset)));
    assert.ok(servers * 20 > 0.98 * peak && servers * 20 < 1.15 * peak, `${servers} for ${peak}`);
  }
});

test('a week is scheduled from three weeks or more', () => {
  const week = ['--players-per-server', '20', '--horizon', '7d'];
  const { schedule } = forecast('plan', history, ...week);
  const room = schedule.map(({ ready_at, servers }) => (servers * 20) / tide(Date.parse(ready_at) / 1000));
  assert.equal(room.length, 7 * 24);
  assert.ok(room.filter((each) => each >= 1).length > 0.9 * room.length, `${room}`);
  assert.ok(room.reduce((sum, each) => sum + each) < 1.25 * room.length, `${room}`);
  const { status, stderr } = throng(['forecast', 'plan', save(tideTable(1000, 900)), ...week]);
  assert.equal(status, 2);
  assert.match(stderr, /a schedule for 7d needs 21d of history/);
});

test('the spatial forecast beats the classic ones, and its model can be used again', () => {
  const [walkers, model] = [save(walkersTable(400)), join(folder, 'spatial.model')];
  const trained = forecast('spatial', walkers, '--columns', '5', '--rows', '4', '--save', model);
  const reused = forecast('spatial', walkers, '--model', model, '--holdout', '1');
  for (const result of [trained, reused]) {
    assert.ok(Math.min(...['last', 'moving_average', 'smoothing'].map((name) => result.neural_gain_percent[name])) > 30);
    assert.deepEqual([result.forecast.length, result.forecast[0].length], [4, 5]);
  }
  assert.deepEqual([trained.eras > 1, reused.eras], [true, 0]);
});

test('a model saved as version 1 still opens', () => {
  const [next] = forecast('predict', '--model', 'tests/forecast/quick-v1.model').forecast;
  assert.ok(Math.abs(next.players / tide(Date.parse(next.time) / 1000) - 1) < 0.05);
});
