// The rules of all three puzzles once more, to replay what the program prints.
import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { program } from '../../support/program.mjs';

export const withRush = ['--plugin', join(dirname(program), 'rush.so')];

const readCell = (name) => [Number(name.slice(1)) - 1, name.charCodeAt(0) - 'a'.charCodeAt(0)];

/** The cells from a move's start to the edge, and how many of them it travels. */
function lineOf(grid, move) {
  const [from, to] = move.split('-').map(readCell);
  const step = [Math.sign(to[0] - from[0]), Math.sign(to[1] - from[1])];
  assert.equal(Math.abs(step[0] + step[1]), 1, move);
  const cells = [];
  for (let [row, column] = from; grid[row]?.[column]; row += step[0], column += step[1]) {
    cells.push([row, column]);
  }
  const distance = Math.abs(to[0] - from[0] + to[1] - from[1]);
  return { cells, distance, step, pieces: cells.map(([row, column]) => grid[row][column]) };
}

function slide(kind, grid, move, target) {
  const { cells, distance, pieces } = lineOf(grid, move);
  const stopper = pieces.findIndex((piece, index) => index > 0 && piece !== '.');
  assert.ok(pieces[0] !== '.' && stopper === distance + 1, move);
  const after = kind === 'fling' ? [...pieces.slice(1), '.'] : ['.', ...pieces.slice(1)];
  after[distance] = pieces[0] === 'X' && move.endsWith(target) ? '.' : pieces[0];
  cells.forEach(([row, column], index) => (grid[row][column] = after[index]));
}

function drive(grid, move) {
  const { distance, step, pieces } = lineOf(grid, move);
  const car = pieces[0];
  assert.match(car, /[A-Z]/, move);
  for (let driven = 0; driven < distance; driven++) {
    const cells = grid.flatMap((line, row) =>
      line.flatMap((piece, column) => (piece === car ? [[row, column]] : [])),
    );
    assert.equal(cells[0][0] === cells[1][0], step[0] === 0, move);
    cells.forEach(([row, column]) => (grid[row][column] = '.'));
    for (const [row, column] of cells) {
      assert.equal(grid[row + step[0]][column + step[1]], '.', move);
      grid[row + step[0]][column + step[1]] = car;
    }
  }
}

export function assertSolves(kind, board, moves) {
  const [rows, named] = board.split('@');
  const grid = rows.split('/').map((row) => [...row]);
  const middle = (grid.length - 1) >> 1;
  const target = named ?? `${'abcdefgh'[middle]}${middle + 1}`;
  for (const move of moves) {
    if (kind === 'rush') drive(grid, move);
    else slide(kind, grid, move, target);
  }
  if (kind === 'lunar') assert.ok(!grid.flat().includes('X'));
  if (kind === 'fling') assert.equal(grid.flat().filter((piece) => piece !== '.').length, 1);
  if (kind === 'rush') assert.ok(grid.some((row) => row.at(-1) === 'A'));
}
