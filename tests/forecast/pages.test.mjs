import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser } from '../support/browser.mjs';
import { throngJson } from '../support/program.mjs';
import { folder, save, tideTable, walkersTable } from './histories.mjs';

const history = save(tideTable(600, 1800));
const reports = [
  [['backtest', history], ['real', 'predicted', 'test set', 'difference']],
  [['train', history, '--save', join(folder, 'model'), '--horizon', '1h'], ['training set', 'test set']],
  [['predict', '--model', join(folder, 'model')], ['real', 'forecast', '95% band']],
  [['plan', history, '--players-per-server', '50'], ['needed', 'buffer', 'forecast', 'places']],
  [['spatial', save(walkersTable(120))], ['real', 'predicted', 'test set', 'difference']],
];

test('every report draws its series', async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  for (const [args, names] of reports) {
    const file = join(folder, `${args[0]}.html`);
    throngJson(['forecast', ...args, '--report', file]);
    await page.goto(`file://${file}`);
    const drawn = await page.evaluate(() =>
      Object.values(window.Chart.instances)
        .flatMap((chart) => chart.data.datasets)
        .filter(({ data }) => data.some((point) => Number.isFinite(point?.y)))
        .map(({ label }) => label),
    );
    assert.deepEqual(names.filter((name) => !drawn.includes(name)), [], args[0]);
  }
  assert.deepEqual(problems, []);
});
