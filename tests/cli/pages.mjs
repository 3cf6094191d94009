// The new game's page and the replay page, in a real browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser } from '../support/browser.mjs';
import { program, scratchFolder, throng } from '../support/program.mjs';
import { admin, start, startWorld, until, withUrl } from '../support/server.mjs';

const shots = process.env.SCREENSHOTS;

test('a player runs about in a new game, and is seen in its replay', async (t) => {
  const folder = join(scratchFolder(), 'coins');
  const file = join(folder, 'match.rec');
  throng(['new', folder]);
  const world = await startWorld([folder, '--bots', '12', '--shards', '2', '--record', file]);
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), world.stop()]));
  const context = await browser.newContext();
  const address = `${world.url}/?name=${encodeURIComponent('<b>Ada')}`;
  const closed = await context.newPage();
  await closed.goto(address);
  await closed.getByText('Run with WASD').waitFor();
  await closed.close();
  const page = await context.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error));

  await page.goto(address);
  await page.getByText('Run with WASD').waitFor();
  const players = async () => (await admin(world, 'entities?type=player')).entities;
  const ada = () => until('Ada', async () => (await players()).find(({ fields }) => fields.name === '<b>Ada'));
  const { id, fields } = await ada();
  await page.keyboard.down(fields.position.x < 50 ? 'KeyD' : 'ArrowLeft');
  await until('her to run', async () => Math.abs((await ada()).fields.position.x - fields.position.x) > 30);
  if (shots) await page.screenshot({ path: join(shots, 'starter.png') });
  await page.reload();
  await page.getByText('Run with WASD').waitFor();
  assert.equal((await players()).filter((each) => each.fields.name === '<b>Ada').length, 1, 'a closed tab and a reload keep her');
  await page.goto('about:blank');
  await until('her to stand still', async () => !(await ada()).connected);
  const { position } = (await ada()).fields;
  await world.stop();

  const viewer = await withUrl(start(program, ['replay', file, '--http', '127.0.0.1:0']));
  t.after(() => viewer.stop());
  await page.goto(viewer.url);
  await page.getByRole('heading', { name: 'coins' }).waitFor();
  await page.getByLabel('Time').fill(await page.getByLabel('Time').getAttribute('max'));
  await page.getByRole('button', { name: 'Play', exact: true }).waitFor();
  const { width, height } = await page.locator('canvas').boundingBox();
  const scale = (0.94 * Math.min(width, height)) / 100;
  await page.mouse.click(width / 2 + (position.x - 50) * scale, height / 2 + (position.y - 50) * scale);
  await page.getByText(id, { exact: true }).waitFor();
  await page.getByText('<b>Ada').waitFor();
  if (shots) await page.screenshot({ path: join(shots, 'replay.png') });
  assert.deepEqual(problems, []);
});
