// The rules of docs/architecture.md about which code may know which.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? sourcesIn(path) : /\.[ch]$/.test(path) ? [path] : [];
  });
}

/** Each file under src/, named as it is included, with all that it includes. */
const includes = new Map(sourcesIn('src').map((path) => {
  const found = readFileSync(path, 'utf8').matchAll(/^#include ["<](.*)[">]/gm);
  return [path.slice('src/'.length), [...found].map(([, name]) => name)];
}));

function byFolder() {
  const folders = new Map();
  for (const [file, names] of includes) {
    const others = names.filter((name) => includes.has(name)).map(dirname).filter((each) => each !== dirname(file));
    folders.set(dirname(file), [...(folders.get(dirname(file)) ?? []), ...others]);
  }
  return folders;
}

function reachedFrom(graph, start) {
  const reached = new Set(graph.get(start));
  for (const each of reached) for (const next of graph.get(each) ?? []) reached.add(next);
  return reached;
}

test('no file or folder includes itself, however indirectly', () => {
  for (const graph of [includes, byFolder()])
    assert.deepEqual([...graph.keys()].filter((each) => reachedFrom(graph, each).has(each)), []);
});

test('the libraries need nothing of Throng but its base', () => {
  for (const library of ['forecast', 'overlay', 'puzzle', 'quest'])
    assert.deepEqual([...reachedFrom(byFolder(), library)], ['base'], library);
});

test('what the simulators run has no event loop and no clock', () => {
  const pure = ['director', 'forecast', 'mirror', 'overlay', 'quest', 'shard', 'steering', 'wire', 'world'];
  const impure = (file) => ['uv.h', 'base/clock.h', 'time.h'].some((name) => reachedFrom(includes, file).has(name));
  assert.deepEqual([...includes.keys()].filter((file) => pure.includes(dirname(file)) && impure(file)), []);
});
