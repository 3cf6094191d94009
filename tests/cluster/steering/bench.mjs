import assert from 'node:assert/strict';
import { test } from 'node:test';
import { save, tideTable } from '../../forecast/histories.mjs';
import { throngJson } from '../../support/program.mjs';

test('the saving is against the smallest buffer that holds as many contracts', () => {
  const call = ['bench', 'steering', '--trace', save(tideTable(390, 300)), '--days', '0.1'];
  const bench = (settings, runs) => throngJson([...call, '--steering', `players_per_mirror: 100, ${settings}`, '--runs', runs]);
  const found = bench('busy: 0.7', 'baselines');
  const [forecast, , reactive] = found.runs;
  assert.ok(found.reactive_is_matched && reactive.held_percent >= forecast.held_percent);
  assert.ok(Math.abs(found.saving_against_reactive - (1 - forecast.server_hours / reactive.server_hours)) < 1e-4);
  const smaller = bench(`confidence: 0, buffer: ${found.reactive_buffer - 0.0025}`, 'forecast');
  assert.ok(smaller.contracts_held < found.contracts_held);
});
