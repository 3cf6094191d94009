// A file past a limit is refused by name, within a cap on memory and on processor time.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program, scratchFolder } from '../support/program.mjs';

const many = (count, line, between = '\n') => Array.from({ length: count }, (_, index) => line(index)).join(between);
const BOARD = '....A/..B../.C.../...D./....X';

// FILE stands for the file. A world's files take the place of the example's.
const RUN = 'run . --for 0.1 --http 127.0.0.1:0 --udp 127.0.0.1:0';
const RUN_ON_BOXES = `${RUN} --set map=map.yaml --set bounds=[0,0,480,480]`;
const YAML_READERS = { 'schema.yaml': 'schema FILE', 'quests.yaml': 'quest check FILE', 'world.yaml': RUN, 'map.yaml': RUN_ON_BOXES };
const HEADED_READERS = [
  'forecast spatial FILE',
  'puzzle solve lunar --file FILE',
  'puzzle import FILE --kind lunar',
  'overlay simulate --density FILE',
  'overlay simulate --churn FILE',
  'overlay simulate --mobility FILE',
];
const BACKTEST = 'forecast backtest FILE';
const TABLE_READERS = [...HEADED_READERS, BACKTEST, 'overlay simulate --latencies FILE'];
const HEADER = 'time,id,x,y,board,system\n';

/** A file of zeroes, which takes no room on the disk. */
const HUGE = (path) => (writeFileSync(path, ''), truncateSync(path, 2 ** 36));
const ENDLESS = Symbol('a pipe that never ends');

/** `contents` is text or bytes, ENDLESS, or a function that writes the file. */
function refuses(command, contents, complaint, { name = 'input', megabytes = 512 } = {}) {
  const folder = scratchFolder();
  if (command.startsWith('run')) cpSync(join(dirname(program), 'worlds/realm'), folder, { recursive: true, dereference: true });
  if (typeof contents === 'function') contents(join(folder, name));
  else if (contents !== ENDLESS) writeFileSync(join(folder, name), contents);
  const words = command.split(' ').map((word) => (word !== 'FILE' ? word : contents === ENDLESS ? '/dev/stdin' : name));
  const capped = ['prlimit', `--data=${megabytes * 2 ** 20}`, '--cpu=20', '--core=0', program, ...words];
  const script = contents === ENDLESS ? 'yes "a: 1, 2" | "$@"' : '"$@"';
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script, 'sh', ...capped], { cwd: folder, encoding: 'utf8', timeout: 300000 });
  rmSync(folder, { recursive: true });
  assert.equal(status, 2, `${command}: ${stderr}`);
  assert.match(stderr + stdout, complaint, command);
}

test('YAML', () => {
  const cases = [
    [HUGE, /over the limit of 4 MiB/],
    [`a: ${'['.repeat(4e6)}`, /nested more than 32 deep/],
    [many(1000, (depth) => `${' '.repeat(depth)}a:`), /nested more than 32 deep/],
    [`k0: &k0 [x]\n${many(40, (n) => `k${n + 1}: &k${n + 1} [*k${n}]`)}`, /nested more than 32 deep/],
    [`k0: &k0 ha\n${many(9, (n) => `k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(10)}]`)}`, /more than 500000 values/],
    [`a: [${'1,'.repeat(2e6)}]`, /more than 500000 values/],
    [`a: &a ${'x'.repeat(2e6)}\nb: [${'*a,'.repeat(4e5)}]`, /more than 64 MiB of text/],
  ];
  for (const [name, command] of Object.entries(YAML_READERS)) {
    for (const [contents, complaint] of cases) refuses(command, contents, complaint, { name });
    if (command.includes('FILE')) refuses(command, ENDLESS, /over the limit of 4 MiB/);
  }
});

test('tables', () => {
  for (const command of TABLE_READERS) {
    refuses(command, HUGE, /over the limit of 128 MiB/);
    refuses(command, ENDLESS, /over the limit of 128 MiB|is not a regular file/);
    refuses(command, `${HEADER}${'1,'.repeat(16385)}\n`, /:2: over the limit of 16384 columns/);
  }
  for (const command of HEADED_READERS) refuses(command, `${'A long title\n'.repeat(102)}${HEADER}1,2,3,4`, /100 (lines|titles)/);
  refuses(BACKTEST, '1\n'.repeat(1e7 + 1), /limit of 10000000 rows/);
  refuses(BACKTEST, `${','.repeat(9999)}1\n`.repeat(4001), /limit of .* 40000000 cells/, { megabytes: 768 });
  refuses(BACKTEST, `time,players\n"${'x'.repeat(3e7)}`, /:2: a cell begins with a quote/);
  // Each of these numbers needs the last to show what its comma means.
  refuses('overlay simulate --density FILE', `x;y\n${'1,234;1\n'.repeat(3e5)}1,5;far`, /:300002: column 2/);
});

test('JSON', () => {
  refuses(BACKTEST, '{"a":'.repeat(1e6), /maximum parsing depth/);
  refuses(BACKTEST, `{"a":[${'{},'.repeat(4e6)}{}]}`, /limit of 2000000 samples/);
  refuses('puzzle import FILE', '{"a":'.repeat(1e5), /:1: maximum parsing depth/);
  refuses('puzzle import FILE', HUGE, /:1: over the limit of .* lines of 1 MiB/, { name: 'pack.jsonl' });
});

test('stored files that claim to expand without end', () => {
  const zstd = (size) => {
    const frame = Buffer.from('28b52ffdc050' + '00'.repeat(8) + '030010' + '00', 'hex');
    frame.writeBigUInt64LE(BigInt(size), 6);
    return frame;
  };
  for (const frame of [zstd(2e9), zstd(2 ** 40)]) {
    const block = Buffer.alloc(24);
    block.writeUInt32LE(frame.length);
    refuses('replay FILE --json', Buffer.concat([Buffer.from('THRONGRC\x01\0\0\0'), block, frame]), /is damaged/);
    refuses('rerun FILE', Buffer.concat([Buffer.from('THRONGCR\x01\0\0\0'), frame]), /is damaged/);
  }
  refuses('replay FILE --json', HUGE, /is no recording/);
  refuses('rerun FILE', HUGE, /over the limit of 1024 MiB/);
});

test('what the files hold', () => {
  const schema = (text, complaint) => ['schema FILE', `name: a\n${text}`, complaint];
  const event = (field, complaint) => schema(`events: {e: {f: ${field}}}`, complaint);
  const world = (text, complaint) => [`${RUN} --set ${text}`, '', complaint];
  const map = (text, complaint) => [RUN_ON_BOXES, text, complaint, { name: 'map.yaml' }];
  const zone = (section, count, item, complaint) => ['quest check FILE', `${section}:\n${many(count, (n) => `  a${n}: ${item}`)}`, complaint];
  const quest = (keys, complaint) => [
    'quest check FILE',
    `hubs: {h: {at: [0, 0]}}\nregions: {r: {area: [0, 0, 99, 99]}}\nmobs: {m: {}}\nquests: {q: {kill: m, region: r, ${keys}}}`,
    complaint,
  ];
  const counts = (rows, flags, complaint) => [`${BACKTEST}${flags}`, `time,players,mode\n${rows}`, complaint];
  const hours = many(300, (hour) => `${1.7e9 + hour * 3600},5,a`);
  const cases = [
    schema(`events: {${'e'.repeat(48)}: }`, /at most 47 letters/),
    schema(`events:\n${many(1025, (n) => `  e${n}:`)}`, /more than 1024 types/),
    schema(`enums: {e: [${many(4097, (n) => `v${n}`, ',')}]}`, /1 to 4096 values/),
    schema(`structs:\n  s0: {a: u8}\n${many(9, (n) => `  s${n + 1}: {${many(9, (f) => `f${f}: s${n}`, ',')}}`)}`, /more than 65536 fields/),
    schema('structs: {s: {inner: s}}', /nested more than 12 deep/),
    schema('inputs: {i: {f: {type: list, of: u32, max: 160}}}', /keep to 640/),
    event('{type: list, of: u64, max: 40000}', /larger than 256 KiB/),
    map(`materials:\n${many(256, (n) => `  m${n}:`)}`, /at most 255 materials/),
    map(`materials: {m: {tile: x}}\ntile_size: 0.1\ntiles: |\n${many(1000, (row) => `  ${(row % 2 ? 'x.' : '.x').repeat(500)}`)}`, /more than 100000 boxes/),
    world(`name=${'x'.repeat(1024)}`, /--set .* 1023 bytes/),
    world(`steering={hosters:\t{${many(33, (n) => `h${n}`, ',')}}}`, /more than 32 hosters/),
    world('guests=true --shards 4097', /1 to 4096/),
    world('guests=true --nodes 257', /to 256/),
    zone('hubs', 65, '{at: [0, 0]}', /64 hubs/),
    zone('regions', 129, '{area: [0, 0, 9, 9]}', /128 regions/),
    zone('mobs', 257, '{}', /256 mobs/),
    zone('quests', 257, '{}', /256 quests/),
    quest('count: 10001', /to 10000/),
    quest(`text: ${'x'.repeat(4001)}`, /4000 bytes/),
    counts(many(1001, (n) => `1700000000,5,m${n}`), ' --by mode', /over 1000 series/),
    counts(`${hours}\n1800000000,1e13,a`, '', /use 0 to 1e\+12/),
    counts(`${hours}\n1800000000,5,a`, '', /nearly all of them empty/),
    counts(`${hours}\n1800000000,5,a`, ' --step 1s', /over the limit/),
    counts(hours, ' --ahead 10081', /10080/),
    ['forecast spatial FILE --columns 129', '', /to 128/],
    ['puzzle solve lunar --file FILE', `board\n${'.'.repeat(5000)}`, /4096 bytes/],
    ['puzzle import FILE --kind lunar', `board,name\n${BOARD},${'x'.repeat(201)}`, /at most 200 bytes/],
    ['puzzle generate lunar --count 10000001 --format csv', '', /10000000/],
    ['overlay simulate --peers 1000001', '', /1000000|1e\+06/],
    ['overlay simulate --latencies FILE', '0,8001\n1,0', /use 0 to 8000/],
  ];
  for (const each of cases) refuses(...each);
});
