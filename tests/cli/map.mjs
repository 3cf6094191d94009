// `throng map`, and a map's files on a running world.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';
import { scratchFolder, throng, throngJson } from '../support/program.mjs';
import { startWorld } from '../support/server.mjs';

const folder = scratchFolder();
function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
const tmx = (body, more = '') => `<map orientation="orthogonal" width="3" height="3" tilewidth="8" tileheight="8" ${more}>\n${body}</map>`;
const layer = (data) => `<layer name="COLLISION" width="3" height="3">\n${data}</layer>`;
const tmj = (each, more) => JSON.stringify({
  orientation: 'orthogonal', width: 3, height: 3, tilewidth: 8, tileheight: 8, ...more,
  layers: [{ type: 'tilelayer', name: 'collision', width: 3, height: 3, ...each }],
}, null, 1);

// A wall hangs from the top. The last tile has only flags.
const gids = [0, 1, 0, 0, 0xe0000001, 0, 0, 0, 0x10000000];
const bytes = Buffer.from(new Uint32Array(gids).buffer);
const packed = { '': bytes, zlib: deflateSync(bytes), gzip: gzipSync(bytes) };
const plain = file('plain.tmx', tmx(layer(`<data encoding="csv">${gids}</data>`)));

test('every encoding gives the same map', () => {
  const files = [
    plain,
    file('tiles.TMX', `\ufeff${tmx(layer(`<data>\r\n${gids.map((gid) => (gid ? `<tile gid="${gid}"/>` : '<tile/>')).join('\r\n')}</data>`))}`),
    file('list.json', tmj({ data: gids })),
    file('grid.map', 'type octile\r\nheight 3\r\nwidth 3\r\nmap\r\n.@.\r\n.T.\r\n..G\r\n'),
    ...Object.entries(packed).flatMap(([compression, data]) => [
      file(`x${compression}.tmx`, tmx(layer(`<data encoding="base64" compression="${compression}">\n ${data.toString('base64')}\n</data>`))),
      file(`j${compression}.tmj`, tmj({ encoding: 'base64', compression, data: data.toString('base64') })),
    ]),
  ];
  for (const each of files)
    assert.deepEqual(throngJson(['map', 'check', each]), { width: 3, height: 3, blocked_tiles: 2, objects: 0, boxes: 1, open_parts: 1 }, each);
});

test('an infinite map reaches as far as its tiles', () => {
  const chunks = [{ x: -16, y: -3, width: 3, height: 3, data: gids }, { x: 0, y: 0, width: 3, height: 3, data: gids }];
  const inXml = chunks.map(({ x, y }) => `<chunk x="${x}" y="${y}" width="3" height="3">${gids}</chunk>`).join('\n');
  const empty = '<layer name="empty" width="3" height="3"><data encoding="csv"/></layer>';
  for (const each of [file('far.tmx', tmx(layer(`<data encoding="csv">${inXml}</data>`) + empty, 'infinite="1"')), file('far.tmj', tmj({ chunks }, { infinite: true }))]) {
    const { width, height, blocked_tiles } = throngJson(['map', 'check', each]);
    assert.deepEqual([width, height, blocked_tiles], [17, 5, 4]);
  }
});

test('a mistake is refused with its file and line', () => {
  const cases = [
    ['a.tmx', tmx('').replace('orthogonal', 'hexagonal'), /a\.tmx:1: the grid is hexagonal/],
    ['a.tmj', tmj({ data: gids }, { orientation: 'staggered' }), /a\.tmj:1: the grid is staggered/],
    ['a.tmx', tmx(layer('<data encoding="csv">1,2</data>')), /a\.tmx:3: layer 'COLLISION' is damaged/],
    ['a.tmj', tmj({ data: [...gids, 1] }), /a\.tmj:8: layer 'collision' is damaged/],
    ['a.tmx', tmx(layer('<data encoding="base64" compression="lzma"/>')), /a\.tmx:3: compression is 'lzma'/],
    ['a.tmx', tmx('<tileset firstgid="1" source="gone.tsx"/>'), /a\.tmx:2: .*gone\.tsx/],
    ['a.tmx', tmx('<objectgroup><object template="a.tmx"/></objectgroup>'), /a\.tmx:2: a\.tmx is another kind of file/],
    ['a.tmx', tmx('<objectgroup>\n<object x="left"/></objectgroup>'), /a\.tmx:3: x is 'left'/],
    ['a.tmx', tmx('<layer>'), /a\.tmx:2: this is not whole XML/],
    ['a.tmx', tmx('<group>'.repeat(99)), /a\.tmx:2: nested over 64 deep/],
    ['a.tmx', tmx('<layer width="99999" height="99999"><data/></layer>'), /a\.tmx:2: use at most 16777216 tiles/],
    ['a.map', 'type octile\nheight 2\nwidth 2\nmap\n..\n.x\n', /a\.map:6: in column 2/],
  ];
  for (const [name, text, complaint] of cases) {
    const { status, stderr } = throng(['map', 'check', file(name, text)]);
    assert.match(stderr, complaint);
    assert.equal(status, 2);
  }
  assert.match(throng(['map', 'check', 'tests/model/town/maps/town.tmx', '--collision', 'Watr']).stderr, /no layer is named 'Watr'; did you mean 'water'/);
});

test('a path goes round the wall, if the body fits', () => {
  const find = (...flags) => throngJson(['map', 'path', plain, '--from', '0.5,0.5', '--to', '2.5,0.5', ...flags]);
  const { found, length, points } = find('--radius', '0.25');
  assert.ok(found && Math.abs(length - 5.04) < 0.01);
  assert.deepEqual(points.map((point) => point.map((each) => Math.round(each * 100) / 100)), [[0.5, 0.5], [0.75, 2.25], [2.25, 2.25], [2.5, 0.5]]);
  assert.deepEqual(find('--radius', '0.6'), { found: false, reason: 'the body does not fit at --from', length: 0, points: [] });
  assert.equal(throng(['map', 'path', plain, '--from', '1', '--to', '2,2']).status, 2);
});

test('the report shows what is cut off', () => {
  const walls = layer('<data encoding="csv">0,0,0,0,1,1,0,1,0</data>');
  const map = file('cell.tmx', tmx(`${walls}<objectgroup><object name="prisoner" x="20" y="20"/></objectgroup>`));
  assert.equal(throngJson(['map', 'check', map, '--report', join(folder, 'cell.html')]).open_parts, 2);
  assert.match(readFileSync(join(folder, 'cell.html'), 'utf8'), /"name":"prisoner"[^}]*"middle":"cut off"/);
  assert.equal(throngJson(['map', 'check', 'tests/model/town/world.yaml']).blocked_tiles, 4);
});

test('a world serves its map\'s own files, and no others', async () => {
  const game = scratchFolder();
  cpSync('tests/model/town', game, { recursive: true });
  const images = ['../art/link.png', '../world.yaml'].map((source) => `<imagelayer><image source="${source}"/></imagelayer>`);
  const text = readFileSync(join(game, 'maps/town.tmx'), 'utf8').replace('</map>', `${images.join('')}</map>`);
  writeFileSync(join(game, 'maps/town.tmx'), text);
  for (const name of ['things.png', 'other.png']) writeFileSync(join(game, 'art', name), name);
  symlinkSync('../world.yaml', join(game, 'art/link.png'));

  const world = await startWorld(['views', '--set', `map=${game}/maps/town.tmx`]);
  const { url, scale } = await (await fetch(`${world.url}/v1/map`)).json();
  assert.deepEqual([url, scale], ['/v1/map/maps/town.tmx', 1]);
  const get = (path) => fetch(new URL(path, world.url + url));
  assert.match(await (await get('')).text(), /2684354566,7,5,5,/);
  for (const path of ['../art/things.tsx', '../art/things.png']) assert.equal((await get(path)).status, 200, path);
  for (const path of ['town.tmj', '../art/lamp.tx', '../art/other.png', '../art/link.png', '../world.yaml', '..%2fschema.yaml']) assert.equal((await get(path)).status, 404, path);
  await world.stop();
});

test('only what is drawn, or is marked public, is served', async (t) => {
  const game = scratchFolder();
  cpSync('tests/model/town', game, { recursive: true });
  const marked = (value) => ({ properties: [{ name: 'public', type: 'bool', value }, { name: 'note', value: value ? 'shown <"a">' : 'SECRET' }] });
  const secret = { properties: [{ name: 'loot', value: 'SECRET' }] };
  const objects = (name, more, ...each) => ({ type: 'objectgroup', name, objects: each, ...more });
  const layers = [
    { type: 'tilelayer', name: 'collision', ...secret },
    { type: 'tilelayer', name: 'SECRET', visible: false },
    { type: 'tilelayer', name: 'SECRET', ...marked(false) },
    { type: 'tilelayer', name: 'roof', visible: false, ...marked(true) },
    objects('things', {}, { name: 'SECRET', gid: 1 }, { name: 'sign', ...marked(true) }),
    objects('places', marked(true), { name: 'inn', template: '../art/lamp.tx' }, { name: 'SECRET', visible: false }, { name: 'SECRET', ...marked(false) }),
  ].map((each) => (each.objects ? each : { width: 3, height: 3, data: gids, ...each }));
  const element = (tag, { type, properties, objects: inner = [], data, ...plain }) => {
    const escape = (value) => `${value}`.replaceAll('"', '&quot;').replaceAll('<', '&lt;');
    const attributes = Object.entries(plain).map(([key, value]) => ` ${key}="${key === 'visible' ? +value : escape(value)}"`).join('');
    const list = properties ? `<properties>${properties.map((each) => element('property', each)).join('')}</properties>` : '';
    const tiles = data ? `<data>${data.map((gid) => `<tile gid="${gid}"/>\n`).join('')}</data>` : '';
    const name = tag ?? (type === 'tilelayer' ? 'layer' : type);
    return `<${name}${attributes}>${list}${tiles}${inner.map((each) => element('object', each)).join('')}</${name}>`;
  };
  const tileset = { firstgid: 1, source: '../art/things.tsx' };
  const maps = {
    'a.tmx': tmx(`<!-- SECRET -->${element('tileset', tileset)}${layers.map((each) => element(null, each)).join('')}`),
    'a.json': JSON.stringify({ ...JSON.parse(tmj({})), tilesets: [tileset], layers, ...secret }),
  };
  writeFileSync(join(game, 'maps/index.html'), 'A page among the maps');
  for (const [name, text] of Object.entries(maps)) {
    writeFileSync(join(game, 'maps', name), text);
    const world = await startWorld(['views', '--set', `map=${game}/maps/${name}`, '--set', `page=${game}/maps`]);
    t.after(() => world.stop());
    const get = async (path) => (await fetch(`${world.url}/v1/map/${path}`)).text();
    const served = await get(`maps/${name}`);
    assert.doesNotMatch(served, /SECRET/);
    for (const word of ['roof', 'sign', 'inn', 'shown']) assert.ok(served.includes(word), word);
    assert.match(await get('art/lamp.tx'), /watts/);
    assert.doesNotMatch(await get('art/things.tsx'), /oak|<object /);
    writeFileSync(join(game, 'maps', `served-${name}`), served);
    const { blocked_tiles, objects: count } = throngJson(['map', 'check', join(game, 'maps', `served-${name}`)]);
    assert.deepEqual([blocked_tiles, count], [2, 2]);
    assert.deepEqual([(await fetch(`${world.url}/`)).status, (await fetch(`${world.url}/${name}`)).status], [200, 404]);
  }
});
