import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { assertSolves, withRush } from './replay.mjs';

const folder = scratchFolder();
const card = '....A/..B../.C.../...D./....X';
const other = '..A../....B/.C.../...D./.X...';
const puzzle = (line, ...more) => ['puzzle', ...line.split(' '), ...more];

function assertRefused(args, cause, status = 2, input = '') {
  const result = throng(args, { input });
  assert.equal(result.status, status, result.stderr);
  assert.match(result.stderr, cause);
  assert.equal(result.stdout, '');
}

test('solve reports, draws in the terminal and draws as SVG', () => {
  const report = throngJson(puzzle(`solve lunar ${card}`));
  assert.deepEqual([report.solvable, report.length, report.alternatives], [true, 4, 1]);
  assert.deepEqual(report.solution, ['e5-e2', 'e2-d2', 'd2-d3', 'd3-c3']);
  assert.deepEqual(report.first_moves.filter((first) => first.wins), [
    { move: 'e5-e2', wins: true, length: 3 },
  ]);
  assert.equal(report.edits.length, 24);

  const picture = join(folder, 'card.svg');
  const { stdout } = throng(puzzle(`solve lunar ${card.replaceAll('/', ' ')} --svg`, picture));
  assert.match(stdout, /^ 3 \. o \* \. ↑ /m);
  assert.equal(readFileSync(picture, 'utf8').match(/<line /g).length, 4);
});

test('unsolvable and unknown are told apart', () => {
  const stuck = throngJson(puzzle('solve lunar A../.../..X'));
  assert.deepEqual([stuck.solvable, stuck.status, stuck.length], [false, 'unsolvable', null]);
  const endless = 'A.B.C.D/.E.F.G./H.I.J.K/.X..L../M.N.O.P/.Q.R.S./T.U.V.W@a1';
  const cut = throngJson(puzzle(`solve lunar ${endless} --memory-limit 1`));
  assert.deepEqual([cut.solvable, cut.status, cut.reachable], [null, 'unknown', null]);
});

test('a file of boards reads the same in every layout', () => {
  const rows = (board) => board.replaceAll('/', '\n');
  const layouts = [
    `${card}\n${other}`,
    `\uFEFFMy first pack\r\n\r\n# easy\r\n${card.toLowerCase()}\r\n\r\n${other}\r\n`,
    `Card 1\n${rows(card)}\n\nCard 2:\n${rows(other).replace(/./g, '$& ')}\n`,
    `${rows(card)}\n${rows(other)}\n`,
    `Pack;;\nName; Board ;Notes\n;;\none;"${card}";"a; b"\ntwo;${other};\n`,
    `name,board\none,"${rows(card)}"\n"two\nlines",${other}`,
  ];
  for (const input of layouts) {
    const { puzzles } = throngJson(puzzle('solve lunar --file - --metrics quick'), { input });
    assert.deepEqual(puzzles.map((each) => each.board), [card, other], input);
  }
  const damaged = `${card}\n\n..A../....B/.C../...D./.X...\n`;
  assertRefused(puzzle('solve lunar --file -'), /:3: row 3 has 4 cells/, 2, damaged);
});

test('a title is never a row of the board below it', () => {
  const boardsOf = (kind, input) => throngJson(puzzle(`solve ${kind} --file - --metrics quick`), { input }).puzzles.map(({ board }) => board);
  const rowsOf = (board) => board.replaceAll('/', '\n');
  const small = 'X..A/..../B.../....';
  const balls = `oo...../${'......./'.repeat(6)}o......`;
  const titles = ['Easy', 'EASY', 'Extra', 'Puzzle A', 'Level 12', '1. Easy', '12', '#3', '-----', 'Easy/Hard', 'Über', '简单', 'Pack v1.2.3'];
  for (const [kind, board] of [['lunar', small], ['lunar', card], ['fling', balls]]) {
    const input = titles.flatMap((title) => [title, rowsOf(board), title, board]).join('\n');
    assert.deepEqual(boardsOf(kind, input), Array(2 * titles.length).fill(board));
  }
  const full = 'ABCD/X.../..../....';
  assert.deepEqual(boardsOf('lunar', [full, full, full].map(rowsOf).join('\n')), [full, full, full]);
  assertRefused(puzzle('solve lunar --file -'), /:2: row 2 has 3 cells/, 2, 'Easy\nX..A\n...\nB...\n....\n');
});

test('a hint follows the moves played', () => {
  const hint = throngJson(puzzle(`hint lunar ${card} --moves e5-up,e2-d2`));
  assert.deepEqual([hint.move, hint.direction, hint.length], ['d2-d3', 'down', 2]);
  assert.equal(throngJson(puzzle(`hint lunar ${card} --moves e1-down`)).status, 'unsolvable');
  assertRefused(puzzle(`hint lunar ${card} --moves e5-up,a1-up`), /move 2: 'a1-up' is illegal/);
});

test('a census counts, saves, and serves the other commands', () => {
  const table = join(folder, 'lunar.table');
  const census = throngJson(puzzle('census lunar --size 5 --pins 4 --save', table));
  assert.equal(census.solvable, 3924);
  assert.deepEqual(census.by_length, [1764, 1328, 580, 212, 40]);
  assert.equal(throngJson(puzzle('census fling --balls 3')).solvable, 2720);

  const generate = puzzle('generate lunar --pins 4 --length 4..5 --count 99');
  const made = throngJson([...generate, '--table', table]);
  assert.deepEqual(made, throngJson(generate));
  assert.equal(made.outcome, 'exhausted');
  assert.deepEqual(throngJson(puzzle('generate lunar --pins 2 --length 5')).puzzles, []);
  assert.match(throng(generate).stderr, new RegExp(`only ${made.found} such puzzles exist`));

  writeFileSync(table, readFileSync(table).fill(7, 3000, 3001));
  assertRefused(puzzle(`solve lunar ${card} --table`, table), /is damaged/);
  assertRefused(puzzle('census fling --balls 16'), /needs [\d.]+\sTB of memory/, 1);
});

test('generated puzzles replay, and solve to the same grades by their ids', () => {
  const calls = {
    lunar: '--size 6 --pins 4 --target b3 --length 3..',
    fling: '--balls 4',
    rush: '--pieces 7 --length 3..5',
  };
  for (const [kind, flags] of Object.entries(calls)) {
    const { puzzles } = throngJson(puzzle(`generate ${kind} --count 5 ${flags}`, ...withRush));
    assert.equal(puzzles.length, 5);
    const input = puzzles.map((each) => each.id).join('\n');
    const solve = puzzle(`solve ${kind} --file - --metrics quick`, ...withRush);
    throngJson(solve, { input }).puzzles.forEach((solved, index) => {
      const made = puzzles[index];
      assertSolves(kind, made.board, made.solution);
      assert.deepEqual([solved.id, solved.difficulty], [made.id, made.difficulty]);
    });
  }
});

test('CSV and JSON lines hold the same puzzles as JSON', () => {
  const generate = puzzle('generate lunar --pins 4 --count 3 --seed 7 --where unique=yes');
  const { puzzles } = throngJson(generate);
  const lines = throng([...generate, '--format', 'jsonl']).stdout.trim().split('\n');
  assert.deepEqual(lines.map((line) => JSON.parse(line)), puzzles);
  const input = throng([...generate, '--format', 'csv']).stdout;
  assert.equal(input.split('\n')[0], Object.keys(puzzles[0]).join());
  const solved = throngJson(puzzle('solve lunar --file - --metrics quick'), { input }).puzzles;
  assert.deepEqual(solved.map((each) => each.id), puzzles.map((each) => each.id));
});

test('a rising pack has as many of each length, in order of difficulty', () => {
  const { puzzles, by_length } = throngJson(puzzle('generate lunar --pins 4 --count 9 --length 2..5 --rising'));
  assert.deepEqual(by_length, [0, 2, 2, 2, 3]);
  const difficulties = puzzles.map((each) => each.difficulty);
  assert.deepEqual(difficulties, [...difficulties].sort((a, b) => a - b));
  assertRefused(puzzle('generate lunar --rising --length 3..'), /--rising needs a --length/);
});

test('a wrong call names its cause', () => {
  assertRefused(puzzle(`solve lunr ${card}`), /did you mean 'lunar'/);
  assertRefused(puzzle('solve lunar'), /either a board or --file/);
  assertRefused(puzzle('solve rush AA --plugin missing.so'), /cannot load the plug-in/);
  assertRefused(puzzle('solve rush AA', ...withRush), /2 cells/);
  assertRefused(puzzle('census lunar --size 9'), /3 to 8/);
  assertRefused(puzzle('census lunar --size 0'), /--size is 0/);
  assertRefused(puzzle('generate lunar --length 9..4'), /swap them/);
  assertRefused(puzzle('generate lunar --where reach>5'), /no metric 'reach'/);
  assertRefused(puzzle('generate fling --balls 6 --length 8..9'), /6 balls always take 5/);
});
