// Releases of the ledger world, as folders that a test may edit.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program, scratchFolder } from '../../support/program.mjs';

export function edit(folder, file, before, after) {
  const text = readFileSync(join(folder, file), 'utf8');
  assert.ok(text.includes(before), before);
  writeFileSync(join(folder, file), text.replace(before, after));
  return folder;
}

export function first() {
  const folder = scratchFolder();
  cpSync(join(dirname(program), 'worlds/ledger'), folder, { recursive: true });
  return folder;
}

/** The same schema, under another name. */
export function retuned(radius = 31) {
  return edit(first(), 'world.yaml', 'view_radius: 30', `view_radius: ${radius}`);
}

/** Every type and field has moved, and traders have a rank. */
export function next(folder = scratchFolder()) {
  cpSync(join(dirname(program), 'worlds/next_ledger'), folder, { recursive: true });
  return edit(folder, 'world.yaml', 'tick_rate: 40', 'game_version: 2');
}
