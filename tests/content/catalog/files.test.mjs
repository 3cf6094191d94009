// Import and export.
import assert from 'node:assert/strict';
import { fchmodSync, fstatSync, openSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { CARD_ONE, ONE_MOVE, exported, fileOf } from './service.mjs';

const FLING = '......./......./..o..../......./......./......./......./.o....o';

test('a sheet as people save it goes in, and comes out the same by either format', () => {
  const data = scratchFolder();
  const sheet = `\ufeffOur cards\r\n\r\nName;Kind;Board;Caps\r\n=1+1;;${CARD_ONE.toLowerCase()};e5=4\r\n"a, ""b""";Fling;${FLING};\r\n`;
  const args = ['puzzle', 'import', fileOf(sheet), '--kind', 'lunar', '--data', data];
  assert.deepEqual(throngJson(args), { read: 2, added: 2, already_there: 0, skipped: 0 });
  const puzzles = exported(data);
  assert.deepEqual(puzzles.map(({ name, level, caps }) => [name, level, caps]), [['=1+1', 4, 'e5=4'], ['a, "b"', 2, '']]);
  for (const format of ['csv', 'jsonl']) {
    const { stdout } = throng(['puzzle', 'export', '--data', data, '--format', format]);
    assert.equal(stdout.includes("'=1+1"), format === 'csv');
    const copy = scratchFolder();
    throngJson(['puzzle', 'import', fileOf(stdout), '--data', copy]);
    assert.deepEqual(exported(copy), puzzles);
  }
  assert.equal(throngJson(args).already_there, 2);
});

test('JSON lines may have nulls, and a JSON array is told what to be', () => {
  const row = { kind: 'lunar', board: CARD_ONE, name: null };
  const data = scratchFolder();
  assert.equal(throngJson(['puzzle', 'import', fileOf(JSON.stringify(row)), '--data', data]).added, 1);
  const array = fileOf(JSON.stringify([row]), 'pack.json');
  assert.match(throng(['puzzle', 'import', array, '--data', data]).stderr, /pack.json:1: .*one object on each line/);
});

test('a bad row is named, and stops everything unless it may be skipped', () => {
  const data = scratchFolder();
  const file = fileOf(`kind,board\nlunar,${CARD_ONE}\nlunar,X..../...../...../...../.....\n`);
  const { status, stderr } = throng(['puzzle', 'import', file, '--data', data]);
  assert.equal(status, 2);
  assert.match(stderr, /puzzles.txt:3: it has no solution/);
  assert.deepEqual(throngJson(['puzzle', 'import', file, '--data', data, '--skip-bad']), { read: 2, added: 1, already_there: 0, skipped: 1 });
  assert.match(throng(['puzzle', 'report', '--data', scratchFolder()]).stderr, /holds no catalog/);
});

test('an export of players is closed to others, and one of puzzles keeps what was retired', () => {
  const data = scratchFolder();
  throngJson(['puzzle', 'import', fileOf(`kind,board,designed,retired\nlunar,${CARD_ONE},Yes,TRUE\n`), '--data', data]);
  const copy = scratchFolder();
  throngJson(['puzzle', 'import', fileOf(throng(['puzzle', 'export', '--data', data]).stdout), '--data', copy]);
  assert.deepEqual(exported(copy).map(({ designed, retired }) => [designed, retired]), [[true, true]]);
  const output = openSync(fileOf(''), 'w');
  fchmodSync(output, 0o644);
  assert.equal(throng(['puzzle', 'export', '--data', data, '--players'], { stdio: ['ignore', output, 'pipe'] }).status, 0);
  assert.equal(fstatSync(output).mode & 0o777, 0o600);
});

test('a puzzle that the catalog has already takes the name and the retirement in a file', () => {
  const data = scratchFolder();
  const take = (text) => throngJson(['puzzle', 'import', fileOf(text), '--kind', 'lunar', '--data', data]);
  take(`board\n${CARD_ONE}\n${ONE_MOVE}\n`);
  take(`board,name,retired\n${CARD_ONE},One,\n${ONE_MOVE},,yes\n`);
  take(`board,name\n${CARD_ONE},Other\n${ONE_MOVE},\n`);
  assert.deepEqual(
    exported(data).map(({ name, designed, retired }) => [name, designed, retired]).sort(),
    [['', false, true], ['One', true, false]],
  );
});
