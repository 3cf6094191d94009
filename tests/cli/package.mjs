// Throng as a studio gets it: installed from its packages, or fetched by CMake.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program, scratchFolder } from '../support/program.mjs';
import { freePort, start, until, withUrl } from '../support/server.mjs';

const checkout = process.cwd();
const root = scratchFolder();
const prefix = join(root, 'usr');
const env = { ...process.env, PATH: `${prefix}/bin:${process.env.PATH}` };

function shell(script, cwd = root) {
  const { status, stdout, stderr } = spawnSync('bash', ['-euc', script], { cwd, env, encoding: 'utf8' });
  assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
  return stdout;
}

const clientSource = '#include <throng/client.h>\nint main(void) { return !throng_client_create(0, 0); }\n';

async function playWithBots(t, throng, game) {
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
  const world = await withUrl(start(throng, ['run', ...game, ...places], { cwd: root }));
  t.after(() => world.stop());
  const bots = JSON.parse(execFileSync(throng, ['bots', world.url, '--count', '5', '--for', '3', '--json']));
  assert.ok(bots.connected === 5 && bots.inputs_applied > 0, JSON.stringify(bots));
}

test('the Debian package holds everything, and says what it needs', async (t) => {
  shell(`cpack -B '${root}/made' && dpkg-deb -x '${root}'/made/throng_*.deb '${root}'`, dirname(program));
  const depends = shell('dpkg-deb -f made/throng_*.deb Depends');
  for (const name of ['libc6', 'libpq5', 'libsodium23', 'libwslay1']) assert.ok(depends.includes(name), name);
  shell('apt-get install --simulate --no-install-recommends ./made/throng_*.deb');

  const libraries = dirname(shell('find usr -name libthrong-client.so -type l').trim());
  const headers = shell('cat usr/include/throng/*.h');
  for (const name of readdirSync(join(root, libraries)).filter((each) => each.endsWith('.so'))) {
    assert.match(shell(`objdump -p ${libraries}/${name}`), new RegExp(`SONAME +${name}\\.1\n`));
    const exported = shell(`nm -D --defined-only --format=just-symbols ${libraries}/${name}`).trim();
    for (const symbol of exported.split('\n')) assert.match(headers, new RegExp(`\\b${symbol}\\b`), name);
  }
  const needed = shell(`objdump -p ${libraries}/libthrong-client.so`).match(/(?<=NEEDED +)lib\w+/g);
  assert.deepEqual(needed.filter((name) => name !== 'libm').sort(), ['libc', 'libsodium']);

  writeFileSync(join(root, 'client.c'), clientSource);
  shell(`export PKG_CONFIG_PATH=${libraries}/pkgconfig LD_LIBRARY_PATH=${libraries}
         cc client.c $(pkg-config --cflags --libs throng-client) -o client && ./client`);
  const manual = shell('MANWIDTH=200 man --warnings -l usr/share/man/man1/throng.1.gz 2>&1');
  assert.match(manual, /throng admin split SHARD[^]*--data=DIR\s+Where its admin key is/);
  assert.doesNotMatch(manual, /warning:/);
  const complete = (words) =>
    shell(`source usr/share/bash-completion/completions/throng; set +eu
           COMP_WORDS=(${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _throng throng; echo "\${COMPREPLY[@]}"`);
  assert.equal(complete('throng admin sp'), 'split\n');
  assert.equal(complete('throng run . --wa'), '--watch\n');
  shell('throng new engine --client godot && ls engine/godot/{main.tscn,addons/throng/bin/libthrong-godot.so}');
  await playWithBots(t, join(prefix, 'bin/throng'), []);
});

test("the tutorial's commands work, with the installed program", async (t) => {
  const [http, redis] = [await freePort(), await freePort()];
  const blocks = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/```sh\n([^`]*)```/g)];
  const steps = blocks.map(([, text]) => text.replaceAll('7777', http).replaceAll('6390', redis));
  const game = join(root, 'coins');
  t.after(() => spawnSync('bash', ['-c', 'kill "$(cat redis.pid)"'], { cwd: game }));
  let world;
  let output = shell(steps.shift());
  for (const step of steps) {
    if (/^(redis-server|kill)/.test(step)) assert.equal(await world.stop(), 0, world.errors());
    if (step.startsWith('throng run')) {
      const call = `exec ${step.trim()} --http 127.0.0.1:${http} --udp 127.0.0.1:0`;
      const started = (world = await withUrl(start('bash', ['-c', call], { cwd: game, env })));
      t.after(() => started.stop('SIGKILL'));
      continue;
    }
    output += shell(step, game);
    if (step.includes('COIN_POINTS')) await until('the swap', () => /release \w+ is running/.test(world.errors()));
    if (step.includes('schema.yaml')) await until('the new schema', () => world.errors().match(/release \w+ is running/g).length > 1);
    if (step.startsWith('redis-server')) await until('Redis', () => shell(`redis-cli -p ${redis} ping`));
  }
  assert.match(world.errors(), /coins goes on from its last save/);
  assert.match(output, /"repeated": ?false[^]*100% tests passed[^]*violations +0\n[^]*connected\W+50\b[^]*added.shard/);
});

test('CMake fetches all of Throng for a game, or only the client', async (t) => {
  const fetch = `include(FetchContent)
    FetchContent_Declare(Throng GIT_REPOSITORY file://${checkout} GIT_TAG ${shell('git rev-parse HEAD', checkout)})
    FetchContent_MakeAvailable(Throng)`;
  shell('throng new fetched');
  const list = join(root, 'fetched/CMakeLists.txt');
  writeFileSync(list, readFileSync(list, 'utf8').replace('find_package(Throng REQUIRED)', fetch));
  shell('cmake -G Ninja -B build && cmake --build build', join(root, 'fetched'));
  await playWithBots(t, join(root, 'fetched/build/_deps/throng-build/throng'), ['fetched']);

  const alone = join(root, 'alone');
  mkdirSync(alone);
  writeFileSync(join(alone, 'client.c'), clientSource);
  writeFileSync(
    join(alone, 'CMakeLists.txt'),
    `cmake_minimum_required(VERSION 3.25)\nproject(alone C)\nset(THRONG_CLIENT_ONLY ON)\n${fetch}
     add_executable(client client.c)\ntarget_link_libraries(client Throng::client)\n`,
  );
  assert.doesNotMatch(shell('cmake -G Ninja -B build && cmake --build build && build/client', alone), /glib/);
});

test('the npm package imports, with its types', () => {
  const page = join(root, 'page');
  mkdirSync(page);
  shell(`npm pack --silent --pack-destination '${page}'`, join(checkout, 'clients/typescript'));
  writeFileSync(join(page, 'package.json'), '{"type": "module"}');
  writeFileSync(
    join(page, 'game.ts'),
    `import { Client, Core } from 'throng';
     // @ts-expect-error A name is text.
     export const join = () => new Client({ name: 7 });
     console.log(new Core({}).state);`,
  );
  const check = `${checkout}/node_modules/.bin/tsc --strict --module nodenext --target es2022 game.ts`;
  assert.equal(shell(`npm install --offline --silent ./throng-*.tgz && ${check} && node game.js`, page), 'idle\n');
});
