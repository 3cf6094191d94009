// No slip in a call writes a command's output over its input, or over other data.
import assert from 'node:assert/strict';
import { closeSync, existsSync, linkSync, openSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng } from '../support/program.mjs';

const cwd = scratchFolder();
const history = Array.from({ length: 40 }, (_, row) => `${1.7e9 + row * 60},${row % 7}\n`).join('');
const call = (words, options) => throng(words.split(' '), { cwd, ...options });

writeFileSync(join(cwd, 'a.csv'), history);
writeFileSync(join(cwd, 'b.csv'), history);
symlinkSync('a.csv', join(cwd, 'soft.html'));
symlinkSync('.', join(cwd, 'here'));
linkSync(join(cwd, 'a.csv'), join(cwd, 'hard.html'));

function refused(words, complaint, options) {
  const { status, stderr } = call(words, options);
  assert.equal(status, 2, words);
  assert.match(stderr, complaint, words);
  assert.equal(readFileSync(join(cwd, 'a.csv'), 'utf8'), history, words);
}

test('an input is found by any path or link', () => {
  for (const output of ['a.csv', './here/a.csv', 'soft.html', 'hard.html']) {
    refused(`forecast backtest a.csv --report ${output}`, /would overwrite the input a.csv/);
  }
  refused('forecast backtest soft.html --report a.csv', /would overwrite the input soft.html/);
  const input = openSync(join(cwd, 'a.csv'));
  refused('forecast backtest - --report hard.html', /would overwrite the input -/, { stdio: [input, 'pipe', 'pipe'] });
  closeSync(input);
});

test('every command that writes a file checks it', () => {
  const calls = [
    'forecast predict a.csv --report', 'forecast plan a.csv --players-per-server 9 --report', 'forecast train a.csv --save',
    'forecast spatial a.csv --save', 'forecast spatial a.csv --report', 'puzzle solve lunar --file a.csv --svg',
    'puzzle census lunar --plugin a.csv --save', 'puzzle report --plugin a.csv --report', 'quest simulate a.csv --report',
    'overlay simulate --latencies a.csv --report', 'bench steering --trace a.csv --report', 'schema a.csv --c', 'schema a.csv --typescript',
  ];
  for (const words of calls) refused(`${words} hard.html`, /would overwrite the (input|file of --)/);
});

test('two outputs are not one file, and none replaces a file of another kind', () => {
  refused('forecast train b.csv --save new --report here/new', /would overwrite the file of --/);
  assert.equal(existsSync(join(cwd, 'new')), false);
  refused('forecast backtest b.csv --report a.csv', /a file of another kind; name a .html file/);
  refused('forecast predict --model a.csv --report a.csv', /would overwrite the file of --model/);
  refused('forecast spatial b.csv --save a.csv', /give another --save/);
});

test('a page replaces an earlier page, whatever its name', () => {
  for (const attempt of ['first', 'second']) assert.equal(call('forecast backtest a.csv --report page').status, 0, attempt);
});
