// The manual's links and anchors lead somewhere, as do the pages that the source names.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';

const SOURCES = ['bench', 'bridges', 'clients', 'docs', 'examples', 'include', 'packaging', 'src', 'tests', 'web'];

const pagesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

const prose = (page) => readFileSync(page, 'utf8').replace(/```[^]*?```/g, '');

const linksOf = (page) => [...prose(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link);

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  if (/^https?:/.test(link)) return true;
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'build' ? [] : sourcesIn(path);
    return /\.(c|h|cs|gd|m?js|ts|sh|yaml)$/.test(path) ? [path] : [];
  });
}

test('every link leads to a file, and to a heading if it names one', () => {
  const broken = [...pagesIn('.'), ...pagesIn('docs')].flatMap((page) =>
    linksOf(page)
      .filter((link) => !leadsSomewhere(page, link))
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test('the contents list every page', () => {
  const listed = ['README.md', ...linksOf('docs/README.md')];
  const missing = pagesIn('docs').filter((page) => !listed.includes(basename(page)));
  assert.deepEqual(missing, []);
});

test('the pages that the source names exist', () => {
  const missing = SOURCES.flatMap(sourcesIn).flatMap((file) =>
    (readFileSync(file, 'utf8').match(/(?<![\w/])docs\/[\w-]+\.(md|yaml)/g) ?? [])
      .filter((page) => !existsSync(page))
      .map((page) => `${file}: ${page}`),
  );
  assert.deepEqual(missing, []);
});
