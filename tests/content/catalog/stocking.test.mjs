// Campaigns on this machine, a server that stocks itself, and the benchmark.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertSolves, withRush } from '../puzzle/replay.mjs';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { start, until } from '../../support/server.mjs';
import { call, exported, freshStock, serve } from './service.mjs';

const stock = (data, flags) => ['puzzle', 'stock', '--data', data, ...flags.split(' ')];
/** Tasks that run until they are ended. */
const ENDLESS = '--size 7 --pins 8 --walk --levels 60..60 --count 1 --task-seconds 600';
const childrenOf = ({ child: { pid } }) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);

test('an empty folder answers at once, and is restocked as players use it', async (t) => {
  const server = await serve(t, scratchFolder(), ['--reserve', '20', '--workers', '2']);
  for (const kind of ['lunar', 'fling']) assert.equal((await call(server, 'next', { player: 'ada', kind })).status, 200);
  const wishes = Array.from({ length: 15 }, (_, number) => ({ player: `${number}`, kind: 'fling', level: 3 }));
  await Promise.all(wishes.map((wish) => call(server, 'next', wish)));
  await until('more stock', async () => (await freshStock(server, 'fling', 3)) >= 20, 200);
});

test('a beginner who keeps giving up keeps getting the easiest level', async (t) => {
  const server = await serve(t, scratchFolder(), ['--reserve', '20']);
  const levels = [];
  while (levels.length < 40) {
    const { attempt, level } = await call(server, 'next', { player: 'ada' });
    levels.push(level);
    await call(server, `attempts/${attempt}/give-up`, {});
  }
  assert.deepEqual(new Set(levels.slice(3)), new Set([1]));
});

test("what a fast clock counted orders nothing, and task files are the owner's alone", () => {
  const data = scratchFolder();
  const plan = () => throngJson(stock(data, '--levels 3..3 --dry-run'));
  const before = plan();
  const nextYear = Math.floor(Date.now() / 60000) + 525600;
  const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2])';
  execFileSync('python3', ['-c', script, join(data, 'catalog.db'), `INSERT INTO catalog_use VALUES ('lunar', ${nextYear}, 90000)`]);
  assert.deepEqual(plan(), before);
  const task = join(data, 'tasks', 'dry-run-1.json');
  assert.equal(throng(['puzzle', 'task', task]).status, 0);
  for (const path of [task, `${task}.result`]) assert.equal(statSync(path).mode & 0o077, 0);
});

test('a campaign fills its levels, keeps other finds, and is reported', () => {
  const data = scratchFolder();
  const campaign = throngJson(stock(data, '--levels 7..8 --count 300'));
  const puzzles = exported(data);
  assert.deepEqual([campaign.added, campaign.short], [puzzles.length, []]);
  for (const { board, solution } of puzzles) assertSolves('lunar', board, solution);
  for (const level of [7, 8]) assert.ok(puzzles.filter((each) => each.level === level).length >= 300);
  assert.ok(puzzles.some(({ level }) => level > 8));
  assert.equal(throngJson(stock(data, '--levels 7..8 --count 300')).tasks, 0);

  const page = join(data, 'report.html');
  const { lunar } = throngJson(['puzzle', 'report', '--data', data, '--report', page]);
  const added = lunar.service.find(({ metric }) => metric === 'puzzles_added');
  assert.ok(Math.abs(added.mean * added.count - puzzles.length) < 1);
  assert.ok(lunar.application[0].min > 0 && lunar.yields[0].L7 > 0);
  assert.match(readFileSync(page, 'utf8'), /Boards explored by a task/);
});

test("a plug-in's kind is stocked and served", async (t) => {
  const data = scratchFolder();
  throngJson([...stock(data, '--kind rush --levels 2..2 --count 3'), ...withRush]);
  const server = await serve(t, data, ['--workers', '0', ...withRush]);
  const { attempt, id } = await call(server, 'next', { player: 'ada', kind: 'rush' });
  const { solution } = throngJson(['puzzle', 'solve', 'rush', id, '--metrics', 'quick', ...withRush]);
  assert.equal((await call(server, `attempts/${attempt}`, { moves: solution })).solved, true);
});

test('an overdue task is ended, and given up after three tries', () => {
  const { status, stdout } = throng([...stock(scratchFolder(), `${ENDLESS} --overdue 0.1`), '--json']);
  const { overdue, retries, failed } = JSON.parse(stdout);
  assert.deepEqual([status, overdue, retries, failed], [1, 3, 2, 1]);
});

test('a killed worker is replaced, and a killed campaign resumes with what it can verify', async () => {
  const data = scratchFolder();
  const args = [...stock(data, ENDLESS), '--json'];
  const tasks = join(data, 'tasks');
  const leaveResult = (solution) => {
    const work = JSON.parse(readFileSync(join(tasks, '1.json')));
    const puzzles = [['....A/..B../.C.../...D./....X', solution, 5, 1, true]];
    const result = { work, started_ms: Date.now(), ended_ms: Date.now(), cpu_s: 1, explored: 9, puzzles };
    writeFileSync(join(tasks, '1.json.result'), JSON.stringify(result));
  };
  let campaign = start(program, args);
  const [first] = await until('a worker', () => childrenOf(campaign).length && childrenOf(campaign));
  assert.match(throng(args).stderr, /another process is running this campaign/);
  leaveResult('e5-e2 e2-d2');
  process.kill(Number(first), 'SIGKILL');
  await until('a retry', () => /does not solve it; trying again/.test(campaign.errors()) && childrenOf(campaign).length);
  await campaign.stop('SIGKILL');
  assert.equal(exported(data).length, 0);

  campaign = start(program, args);
  const [second] = await until('a resumed worker', () => childrenOf(campaign).length && childrenOf(campaign));
  leaveResult('e5-e2 e2-d2 d2-d3 d3-c3');
  process.kill(Number(second), 'SIGKILL');
  assert.equal(await campaign.ended, 0, campaign.errors());
  const { resumed, tasks: stored, added } = JSON.parse(campaign.output());
  assert.deepEqual([resumed, stored, added, exported(data).length], [1, 1, 1, 1]);
  assert.deepEqual(readdirSync(tasks), ['stock-local.lock']);
});

test("HTCondor's submit files quote their paths", () => {
  const data = join(scratchFolder(), `it's "$(HOME)" here`);
  const { tasks } = throngJson([...stock(data, '--on htcondor --levels 9..9 --dry-run'), '--submit', 'priority = 5']);
  const text = readFileSync(tasks[0].submit_file, 'utf8');
  assert.match(text, /^arguments = "'puzzle' 'task' '.*it''s ""\$\(DOLLAR\)\(HOME\)"" here\/tasks\/dry-run-1.json'"$/m);
  assert.match(text, /^priority = 5\n.*\nqueue\n$/m);
  const missing = throng(stock(data, '--on htcondor --levels 9..9'), { env: { PATH: data } });
  assert.match(missing.stderr, /condor_submit.*is it installed/);
});

test('the benchmark finds no repeat, ratings that aim, and a planner that keeps up', () => {
  const sizes = '--puzzles 15000 --players 300 --veteran 200 --learners 100 --for 0.4 --rate 100';
  const { serving, aiming, stocking } = throngJson(['bench', 'catalog', ...sizes.split(' ')]);
  assert.ok(serving.attempts > 1800 && serving.repeats === 0);
  const [half, threeQuarters, byLevel] = aiming.success_percent.map(({ fifth_3 }) => fifth_3);
  assert.ok(Math.abs(half - 50) < 8 && Math.abs(threeQuarters - 75) < 8 && byLevel < 30);
  const [planner, mean, peak] = stocking.policies;
  assert.ok(planner.stock_out_minutes === 0 && mean.stock_out_minutes > 0 && planner.cpu_hours < peak.cpu_hours);
});
