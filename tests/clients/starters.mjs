// What `throng new --client` writes, opened and played.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { finish, godotScript, importProject } from '../support/engines.mjs';
import { isolated } from '../support/isolated.mjs';
import { play } from '../support/player.mjs';
import { scratchFolder, throng } from '../support/program.mjs';
import { startWorld, until } from '../support/server.mjs';

function newGame(client) {
  const folder = join(scratchFolder(), 'Gold Rush');
  const { status, stderr } = throng(['new', folder, '--client', client]);
  assert.equal(status, 0, stderr);
  return folder;
}

isolated(() => {
  test('a clone of the Godot project imports, plays beside the page, and follows the schema', async (t) => {
    const folder = newGame('godot');
    await finish(['sh', '-c', 'git init -q && git add . && git clean -qfdx'], { cwd: folder });
    const project = join(folder, 'godot');
    await importProject(project);
    const world = await startWorld([folder, '--watch']);
    t.after(() => world.stop());
    const other = await play(t, { url: world.url, name: 'Bo' });
    const avatars = new Set();
    const places = new Set();
    const watching = setInterval(() => {
      for (const { id, fields } of other.all('player').filter((each) => each.fields.name === 'Ada')) {
        avatars.add(id);
        places.add(JSON.stringify(fields.position));
      }
    }, 50);
    t.after(() => clearInterval(watching));
    const visit = async () => {
      const played = await finish([...godotScript(project, resolve('tests/clients/godot/play_starter.gd')), 'Ada', world.url]);
      assert.equal(played.errors(), '');
      assert.match(played.output(), /^\d{2,} nodes\. Score: \d+/);
    };
    const edit = (file, before, after) => writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replace(before, after));

    edit('world.yaml', 'view_radius: 60', 'view_radius: 150');
    edit('schema.yaml', '      score: u32', '      score: u32\n      lives: u8');
    await until('the new schema', () => 'lives' in other.get('player', other.avatar).fields && other.all('coin').length === 150);
    assert.match(readFileSync(join(project, 'schema.gd'), 'utf8'), /class_name GoldRushClient[^]*var lives: int/);
    await visit();
    await visit();
    assert.ok(places.size > 10, 'it moves');
    assert.equal(avatars.size, 1, 'it comes back as the same player');
  });

  test('the Unity project has the package, with a .meta for all that is in it', () => {
    const project = join(newGame('unity'), 'unity');
    assert.match(readFileSync(join(project, 'Assets/Schema.cs'), 'utf8'), /namespace GoldRush[^]*class GoldRushClient/);
    assert.match(readFileSync(join(project, 'Assets/Game.cs'), 'utf8'), /namespace GoldRush[^]*new GoldRushClient/);
    const inside = (folder) => readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      [join(folder, entry.name), ...(entry.isDirectory() ? inside(join(folder, entry.name)) : [])]);
    const assets = inside(join(project, 'Packages/org.throng.client')).filter((path) => !path.endsWith('.meta'));
    assert.deepEqual(assets.filter((path) => !existsSync(`${path}.meta`)), []);
    assert.match(readFileSync(`${assets.find((path) => path.endsWith('.dll'))}.meta`, 'utf8'), /OS: Windows[^]*Standalone: Win64/);
  });

  test('an unknown client is refused before anything is written', () => {
    const folder = join(scratchFolder(), 'game');
    const { status, stderr } = throng(['new', folder, '--client', 'unreal']);
    assert.deepEqual([status, existsSync(folder)], [2, false]);
    assert.match(stderr, /use web, godot or unity/);
  });
});
