// Every board and count of the reference data.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { throngJson } from '../../support/program.mjs';
import { assertSolves, withRush } from './replay.mjs';

const folder = '../shared/data/puzzles';
const needsData = { skip: !existsSync(folder) && `${folder} is absent` };

function readRows(name) {
  const [header, ...lines] = readFileSync(`${folder}/${name}`, 'utf8').trim().split('\n');
  const keys = header.split('\t');
  return lines.map((line) =>
    Object.fromEntries(
      line.split('\t').map((text, index) => [keys[index], /^\d+$/.test(text) ? Number(text) : text]),
    ),
  );
}

/** Pairs each row of the file with the program's report, whose solution it replays. */
function solveFile(kind, name) {
  const flags = ['--file', `${folder}/${name}`, '--metrics', 'space', '--time-limit', '600'];
  const { puzzles } = throngJson(['puzzle', 'solve', kind, ...flags, ...withRush]);
  const rows = readRows(name);
  assert.equal(puzzles.length, rows.length);
  for (const puzzle of puzzles) {
    assert.equal(puzzle.solution.length, puzzle.length);
    assertSolves(kind, puzzle.board, puzzle.solution);
  }
  return rows.map((row, index) => [row, puzzles[index]]);
}

function correlation(pairs) {
  const mean = (value) => pairs.reduce((sum, pair) => sum + value(...pair), 0) / pairs.length;
  const [meanX, meanY] = [mean((x) => x), mean((x, y) => y)];
  const spread = mean((x) => (x - meanX) ** 2) * mean((x, y) => (y - meanY) ** 2);
  return mean((x, y) => (x - meanX) * (y - meanY)) / Math.sqrt(spread);
}

test('Lunar Lockout boards take their known slides and moves', needsData, () => {
  for (const [row, puzzle] of solveFile('lunar', 'lunar-boards.tsv')) {
    assert.deepEqual([puzzle.name, puzzle.length, puzzle.moves], [row.name, row.slides, row.moves]);
    const slides = puzzle.moves_solution;
    assertSolves('lunar', puzzle.board, slides);
    const runs = slides.filter((slide, index) => !slides[index - 1]?.endsWith(slide.slice(0, 2)));
    assert.equal(runs.length, row.moves);
  }
});

test('Fling! levels are unique, and grow with the reachable boards', needsData, () => {
  const solved = solveFile('fling', 'fling-boards.tsv');
  for (const [row, puzzle] of solved) {
    assert.deepEqual([puzzle.reachable, puzzle.length], [row.reachable, row.balls - 1], row.name);
    assert.equal(puzzle.unique, true, row.name);
  }
  const r = correlation(solved.map(([row, puzzle]) => [row.level, Math.log(puzzle.reachable)]));
  assert.ok(Math.abs(r - 0.96) < 0.015, `r is ${r}`);
  assert.ok(correlation(solved.map(([row, puzzle]) => [row.level, puzzle.difficulty])) > 0.95);
});

test('Rush Hour boards have their known moves and clusters', needsData, () => {
  for (const [row, puzzle] of solveFile('rush', 'rush-boards.tsv')) {
    assert.deepEqual([puzzle.length, puzzle.reachable], [row.moves, row.cluster], row.board);
  }
});

test('the 5 by 5 census has every known count', needsData, () => {
  const census = throngJson(['puzzle', 'census', 'lunar', '--size', '5', '--pins', 'all']);
  assert.equal(census.solvable, 364265456);
  assert.deepEqual(census.by_length.slice(27), [32]);
  const rows = readRows('lunar-census.tsv');
  for (const pins of new Set(rows.map((row) => row.pins))) {
    const counts = rows.filter((row) => row.pins === pins).map((row) => row.positions);
    assert.deepEqual(census.by_pieces.find((layer) => layer.pieces === pins).by_length, counts);
  }
});
