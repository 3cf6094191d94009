// Runs the program under test, which CTest names in $THRONG.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const program = resolve(process.env.THRONG ?? 'build/throng');

/** Runs to the end, and gives `status`, `stdout` and `stderr`. */
export function throng(args, options = {}) {
  return spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
}

/** Runs with --json, expects success, and gives the result. */
export function throngJson(args, options) {
  const { status, stdout, stderr } = throng([...args, '--json'], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const folders = [];
process.on('exit', () => folders.forEach((each) => rmSync(each, { recursive: true, force: true })));

/** A new folder that is removed when the tests end. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'throng-test-'));
  folders.push(folder);
  return folder;
}
