// What every command has in common.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throng } from '../support/program.mjs';

function* commands(words = []) {
  const help = throng([...words, '--help']).stdout;
  if (!/^Usage: .* COMMAND\n/.test(help)) yield { words, help };
  else for (const [, word] of help.split('Example')[0].matchAll(/^ {2}([a-z-]+) /gm)) yield* commands([...words, word]);
}
const all = [...commands()];

test('each has an example of its own flags, and refuses another with 2', () => {
  assert.ok(all.length > 40);
  assert.equal(throng(['help', 'quest', 'check']).stdout, throng(['quest', 'check', '--help']).stdout);
  for (const { words, help } of all) {
    const [flags, example] = help.split('Example:');
    const call = example.slice(example.indexOf(`throng ${words.join(' ')}`)).split('&&')[0];
    assert.match(call, /^throng /, `${words}`);
    for (const flag of call.match(/--[a-z-]+/g) ?? []) assert.ok(flags.includes(`  ${flag}`), `${words} ${flag}`);
    assert.equal(throng([...words, '--no-such-flag']).status, 2, `${words}`);
  }
});

test('a flag has one unit everywhere', () => {
  const units = /^(SECONDS|TIME|MS|SHARE|PERCENT|METRES|STEPS|MB)$/;
  // A place cannot be mistaken for a quantity.
  const seen = all.flatMap(({ help }) => [...help.matchAll(/^ {2}(--[a-z-]+)=(\S+)/gm)]).filter((each) => each[2] !== 'X,Y');
  for (const [, flag, unit] of seen.filter((each) => units.test(each[2]))) {
    for (const [, , other] of seen.filter((each) => each[1] === flag)) assert.equal(other, unit, flag);
  }
});

test('times and shares may be written with their units', () => {
  const simulate = (...flags) => throng(['overlay', 'simulate', '--peers', '8', '--routes', '20', '--json', ...flags]);
  const plain = simulate('--for', '60', '--loss', '5', '--crash', '0.25');
  assert.equal(plain.status, 0, plain.stderr);
  assert.equal(simulate('--for', '1m', '--loss', '5%', '--crash', '25%').stdout, plain.stdout);
  assert.match(simulate('--for', 'm').stderr, /--for is 'm'; use seconds or a time with its unit/);
  assert.match(throng(['forecast', 'serve', '--startup', '10']).stderr, /--startup is '10'; use a time with its unit/);
});
