import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../support/browser.mjs';
import { program, throngJson } from '../support/program.mjs';
import { start as startProcess, withUrl } from '../support/server.mjs';
import { folder, save, start, tideTable, walkersTable } from './histories.mjs';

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

async function openReport(t, args, width) {
  const file = join(folder, 'opened.html');
  const result = throngJson(['forecast', ...args, '--report', file]);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  await page.goto(`file://${file}`);
  return { page, result };
}

/** Runs in the page. The least space between two labels of any time axis, in pixels. */
function narrowestGap() {
  const gaps = Object.values(window.Chart.instances).flatMap(({ ctx, scales: { x } }) => {
    if (!(x.min > 1e9)) return [];
    ctx.font = '12px sans-serif';
    const halfWidth = ({ label }) => Math.max(...[label].flat().map((line) => ctx.measureText(line).width)) / 2;
    return x.ticks.slice(1).map((tick, index) => x.getPixelForTick(index + 1) - x.getPixelForTick(index) - halfWidth(tick) - halfWidth(x.ticks[index]));
  });
  return gaps.length && Math.min(...gaps);
}

for (const width of [390, 1200]) {
  test(`at ${width} pixels, dates stand apart and years of a daily tide are no block of ink`, async (t) => {
    const { page } = await openReport(t, ['backtest', save(tideTable(9000, 7200))], width);
    assert.ok((await page.evaluate(narrowestGap)) > 10);
    await shows(page, 'figcaption', /the mean of each .*(day|week)/);
    const [means, lows, highs] = await page.evaluate(() => Object.values(window.Chart.instances)[0].data.datasets.map(({ data }) => data));
    assert.ok(means.length < width / 4);
    assert.ok(means.slice(0, -1).every(({ y }, index) => lows[index].y < 0.7 * y && highs[index].y > 1.3 * y), 'the tide shows as a range');
  });
}

test('many series open with a summary, and show the charts of one', async (t) => {
  const rows = tideTable(300, 3600).trim().split('\n').slice(1);
  const table = ['time,players,mode', ...['duel', '<b>raid'].flatMap((mode) => rows.map((row) => `${row},${mode}`)), `${start},5,new`, `${start + 3600},5,new`];
  const { page, result } = await openReport(t, ['backtest', save(table.join('\n')), '--by', 'mode'], 1200);
  const cells = (name) => page.locator('tr', { hasText: name }).locator('td').allTextContents();
  assert.equal((await cells('Mean of 2'))[2], `${Number(result.mae.auto.toPrecision(4))}`);
  assert.match((await cells('new')).at(-1), /\w+ \w+/, 'why it was left out');
  await page.getByRole('link', { name: '<b>raid' }).click();
  await shows(page, 'h2:visible', '<b>raid');
  assert.equal(await page.locator('h3:visible', { hasText: 'Real against predicted' }).count(), 1);
});

test('a forecast says when its time has passed', async (t) => {
  const { page, result } = await openReport(t, ['predict', history], 1200);
  const end = Date.parse(result.forecast.at(-1).time);
  await shows(page, '.stale', new Date(end).toISOString().slice(0, 16).replace('T', ' '));
  await page.clock.setFixedTime(end - 1000);
  await page.reload();
  assert.equal(await page.locator('.stale').count(), 0);
});

test('training is shown live, stops and resumes, and ends as it would unwatched', async (t) => {
  const [watched, unwatched] = ['watched', 'unwatched'].map((name) => join(folder, name));
  const args = ['forecast', 'train', history, '--horizon', '1h', '--save'];
  const trainer = await withUrl(startProcess(program, [...args, watched, '--http', '127.0.0.1:0', '--eras', '1']));
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), trainer.stop()]));
  const page = await browser.newPage({ viewport: { width: 390, height: 760 } });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  await page.goto(trainer.url);
  await shows(page, '#state', 'Open the address with #key=');
  const [, address, key] = trainer.errors().match(/open (\S+#key=(\w+))/);
  await page.goto(address);
  await shows(page, '#state', 'Stopped after era 1');
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.getByRole('button', { name: 'Stop' }).click();
  await shows(page, '#state', 'Stopped after');
  const era = async () => (await (await fetch(`${trainer.url}/v1/training`, { headers: { authorization: `Bearer ${key}` } })).json()).era;
  const stoppedAt = await era();
  await page.waitForTimeout(3000);
  assert.ok((await era()) <= stoppedAt + 1, 'only the era that had begun may end');
  assert.equal((await fetch(`${trainer.url}/v1/resume`, { method: 'POST' })).status, 401);

  await page.getByRole('button', { name: 'Resume' }).click();
  await page.locator('#state', { hasText: 'Converged' }).waitFor({ timeout: 90_000 });
  const drawn = await page.evaluate(() => Object.values(window.Chart.instances).map(({ data }) => data.datasets.map(({ label }) => label)));
  assert.equal(drawn.length, 8);
  for (const name of ['real', 'neural', 'test set', 'holt_winters', 'last change', 'time of day']) assert.ok(drawn.flat().includes(name), name);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await screenshot(page, 'training-phone', { fullPage: true });
  assert.equal(await trainer.stop(), 0);
  await shows(page, '#state', 'No answer');
  throngJson([...args, unwatched]);
  assert.deepEqual(readFileSync(watched), readFileSync(unwatched));
  assert.deepEqual(problems, []);
});
