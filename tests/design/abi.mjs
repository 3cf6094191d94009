// What was built against a release must go on working. abi/ describes the last one, and running this
// file with RENEW=1 rewrites it. Do that after adding a function, or a field at the end of a struct
// that begins with its own size. Any other report is a break.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { program, scratchFolder } from '../support/program.mjs';

const baselines = 'tests/design/abi';
const libraries = ['client', 'forecast', 'overlay', 'puzzle', 'quest'].map((name) => `libthrong-${name}.so`);
// The program has the game API, and all that libthrong-test does.
// The example's modules show the two structs that modules define.
const binaries = [...libraries, 'throng', 'worlds/realm/realm.so', 'worlds/realm/realm-bots.so'];

function describe(binary) {
  const omitted = ['architecture', 'corpus-path', 'comp-dir-path', 'elf-needed', 'show-locs', 'parameter-names'];
  const flags = ['--headers-dir', 'include/throng', '--drop-private-types', '--exported-interfaces-only'];
  const call = [...flags, '--drop-undefined-syms', '--type-id-style', 'hash', ...omitted.map((each) => `--no-${each}`), join(dirname(program), binary)];
  // Source files, and symbols that the linker adds, are no part of the ABI.
  return execFileSync('abidw', call, { encoding: 'utf8' })
    .replaceAll(/ path='[^']*\/([^/']*\/[^/']*)'/g, " path='$1'")
    .replaceAll(/ *<elf-symbol name='(?!throng_).*\n/g, '');
}

/** Gives abidiff's report, or '' if the newer description keeps every promise of the older. */
function breaks(older, newer) {
  const folder = scratchFolder();
  const files = [older, newer].map((text, index) => (writeFileSync(`${folder}/${index}`, text), `${folder}/${index}`));
  const { status, stdout, stderr, error } = spawnSync('abidiff', ['--no-added-syms', ...files]);
  return status === 0 ? '' : `${error ?? ''}${stdout}${stderr}`;
}

function holdTo(name, present, compare) {
  const path = `${baselines}/${name}`;
  if (process.env.RENEW) writeFileSync(path, present);
  compare(readFileSync(path, 'utf8'));
}

for (const binary of binaries) {
  test(`${binary} keeps its ABI`, () => {
    const present = describe(binary);
    holdTo(`${basename(binary, '.so')}.abi`, present, (baseline) => assert.equal(breaks(baseline, present), ''));
  });
}

test('the constants keep their values, which abidiff cannot see', () => {
  const headers = readdirSync('include/throng').map((name) => readFileSync(`include/throng/${name}`, 'utf8'));
  const present = headers.join('').match(/THRONG_\w+ = \w+/g).sort();
  holdTo('constants.txt', `${present.join('\n')}\n`, (baseline) =>
    assert.deepEqual(baseline.trim().split('\n').filter((each) => !present.includes(each)), []));
});

test('a removed function or a moved field is a break', () => {
  const present = describe('libthrong-client.so');
  const moving = (field) => present.replace(new RegExp(`in-bits='\\d+'>(\\s*<var-decl name='${field}')`, 'g'), "in-bits='8'>$1");
  assert.match(breaks(present.replaceAll('throng_client_tick', 'throng_client_tock'), present), /Removed function/);
  assert.match(breaks(moving('delay_ticks'), present), /delay_ticks/);
  assert.doesNotMatch(present, /<class-decl name='throng_client' size/, 'what is opaque is left out');
});
