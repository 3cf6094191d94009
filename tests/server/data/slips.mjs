// What the tests of an operator's slips share.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from '../../support/program.mjs';
import { start } from '../../support/server.mjs';

/** Ada plays, is given gold, and goes into the store. */
export async function enrich(bank, id, gold, total = gold) {
  await bank.play('ada');
  assert.equal((await bank.give(id, 'ada', gold)).status, 200);
  await bank.gold('ada', total);
  await bank.ask('admin/kick', { account: 'ada' });
  await bank.account('ada', (found) => !found.in_world);
  assert.equal((await bank.ask('admin/save', {})).status, 200);
}

/** Runs a command to its end, and expects it to be refused. */
export async function assertRefused(args, cause) {
  const process = start(program, args, { timeout: 60000 });
  assert.equal(await process.ended, 2, process.errors());
  assert.match(process.errors(), cause);
}

export function runOn(data, ...flags) {
  return ['run', 'bank', '--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data, '--for', '0.01', ...flags];
}

/** Each file under a folder, with a hash of what it holds. */
export function contents(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return contents(path).map((inner) => `${entry.name}/${inner}`);
    return `${entry.name} ${createHash('sha256').update(readFileSync(path)).digest('hex')}`;
  });
}
