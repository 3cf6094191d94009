// The rules of docs/architecture.md about which code may know which.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';

/** Each folder at the top of src/, and the C client, with the others that it may include. */
const LAYERS = {
  base: [],
  platform: ['base'],
  model: ['base'],
  c: ['base', 'model', 'platform'],
  forecast: ['base', 'platform'],
  overlay: ['base', 'platform'],
  content: ['base', 'forecast', 'platform'],
  cluster: ['base', 'forecast', 'model', 'platform'],
  sim: ['base', 'c', 'cluster', 'model', 'platform'],
  server: ['base', 'c', 'cluster', 'content', 'model', 'platform'],
  bench: ['base', 'cluster', 'content', 'forecast', 'model', 'platform', 'sim'],
  cli: ['base', 'bench', 'cluster', 'content', 'forecast', 'model', 'overlay', 'platform', 'server', 'sim'],
};

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? sourcesIn(path) : /\.[ch]$/.test(path) ? [path] : [];
  });
}

/** Each source file, named as it is included, with all that it includes. */
const includes = new Map([...sourcesIn('src'), ...sourcesIn('clients/c')].map((path) => {
  const found = readFileSync(path, 'utf8').matchAll(/^#include ["<](.*)[">]/gm);
  return [path.slice(path.indexOf('/') + 1), [...found].map(([, name]) => name)];
}));

/** What includes what, with files grouped by `groupOf`. */
function grouped(groupOf) {
  const groups = new Map();
  for (const [file, names] of includes) {
    const others = names.filter((name) => includes.has(name)).map(groupOf).filter((each) => each !== groupOf(file));
    groups.set(groupOf(file), [...(groups.get(groupOf(file)) ?? []), ...others]);
  }
  return groups;
}

function reachedFrom(graph, start) {
  const reached = new Set(graph.get(start));
  for (const each of reached) for (const next of graph.get(each) ?? []) reached.add(next);
  return reached;
}

test('no file or folder includes itself, however indirectly', () => {
  for (const graph of [includes, grouped(dirname)])
    assert.deepEqual([...graph.keys()].filter((each) => reachedFrom(graph, each).has(each)), []);
});

test('each layer includes only those beneath it', () => {
  for (const [layer, used] of grouped((file) => file.split('/')[0])) {
    assert.ok(layer in LAYERS, `src/${layer} is not in the architecture`);
    assert.deepEqual([...new Set(used)].filter((each) => !LAYERS[layer].includes(each)), [], layer);
  }
});

test('the libraries need nothing of Throng but its base', () => {
  for (const library of ['forecast', 'overlay', 'content/puzzle', 'content/quest'])
    assert.deepEqual([...reachedFrom(grouped(dirname), library)], ['base'], library);
});

test('the hosts and their routes know no content: a command mounts a service', () => {
  for (const folder of ['server', 'server/api'])
    assert.deepEqual(grouped(dirname).get(folder).filter((each) => each.startsWith('content')), [], folder);
});

test('what the simulators run has no event loop and no clock', () => {
  const pure = [
    'cluster/director', 'cluster/mirror', 'cluster/shard', 'cluster/steering', 'content/quest', 'forecast',
    'model/entities', 'model/path', 'model/wire', 'overlay',
  ];
  assert.deepEqual(pure.filter((folder) => !grouped(dirname).has(folder)), []);
  const impure = (file) => ['uv.h', 'base/clock.h', 'time.h'].some((name) => reachedFrom(includes, file).has(name));
  assert.deepEqual([...includes.keys()].filter((file) => pure.includes(dirname(file)) && impure(file)), []);
});
