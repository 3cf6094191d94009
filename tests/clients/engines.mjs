// Every client from its package, unpacked outside the checkout: the vectors, and then the scenario.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import * as engines from '../support/engines.mjs';
import { isolated } from '../support/isolated.mjs';
import { program, scratchFolder } from '../support/program.mjs';
import { playScenario } from './tour/scenario.mjs';
import { cases, checkGeneratedTypes, checkVectors } from './vectors/check.mjs';

const { finish, godotScript, launch } = engines;
const outputOf = (call) => async (file) => (await finish([...call, file])).output();

function samplerPayloads() {
  const { steps } = cases.find(({ name }) => name === 'every kind of field, in an entity');
  const file = join(scratchFolder(), 'payloads.txt');
  writeFileSync(file, steps.flatMap(({ deliver }) => deliver ?? []).join('\n'));
  return file;
}

function assertLines(lines, patterns) {
  assert.equal(lines.length, patterns.length, lines.join('\n'));
  lines.forEach((line, index) => assert.match(line, patterns[index]));
}

/** Is the HTTP library of c/visitor.c. */
function launchC(call) {
  const visitor = launch(call, { stdio: 'pipe' });
  createInterface(visitor.child.stdout).on('line', async (line) => {
    const [, url, body] = line.match(/^request (\S+) (.*)/) ?? [];
    if (!url) return;
    const response = await fetch(url, { redirect: 'manual', ...(body && { method: 'POST', body }) }).catch(() => {});
    visitor.child.stdin.write(`${response?.status ?? 0} ${(await response?.text())?.replaceAll('\n', ' ')}\n`);
  });
  return visitor;
}

isolated(() => test('the clients', async (t) => {
  const { addons, unity, windows } = await engines.unpackPackages();
  const flags = 'WebSocket' in globalThis || !process.allowedNodeEnvironmentFlags.has('--experimental-websocket') ? [] : ['--experimental-websocket', '--no-warnings'];
  const visitors = {
    typescript: (...args) => launch([process.execPath, ...flags, 'tests/clients/typescript/visitor.mjs', ...args]),
    c: (...args) => launchC([join(dirname(program), 'client_visitor'), ...args]),
  };
  t.after(() => launch(['wineserver', '--kill']).ended);

  await t.test('Windows, under Wine', async (t) => {
    const exe = (name) => join(windows, `bin/${name}.exe`);
    for (const name of ['commands', 'visitor'])
      await finish(['x86_64-w64-mingw32-gcc', `tests/clients/c/${name}.c`, `-I${windows}/include`, `-L${windows}/lib`, '-lthrong-client', '-o', exe(name)]);
    for (const dll of [`${windows}/bin/throng-client.dll`, `${unity}/Plugins/Windows/throng-client.dll`, `${addons}/throng/bin/throng-godot.dll`]) {
      const described = (await finish(['x86_64-w64-mingw32-objdump', '-p', dll])).output();
      assert.deepEqual(described.match(/(?<=DLL Name: )\w+/g).sort(), ['ADVAPI32', 'KERNEL32', 'WS2_32', 'msvcrt']);
      assert.match(described, dll.includes('godot') ? /\] throng_godot_start/ : /\] throng_client_join/);
    }
    // Its services would otherwise hold the first program's output open until they end.
    await finish(['sh', '-c', 'mkdir "$WINEPREFIX" && exec >/dev/null 2>&1 && wineserver --persistent=300 && wine wineboot']);
    await checkVectors(t, outputOf(['wine', exe('commands')]));
    visitors.windows = (...args) => launchC(['wine', exe('visitor'), ...args]);
  });

  for (const [name, build] of [['dotnet', engines.buildForDotnet], ['mono', engines.buildForMono]]) {
    await t.test(`C#, on ${name}`, async (t) => {
      const call = await build(unity);
      await checkVectors(t, outputOf([...call, 'commands']));
      await checkGeneratedTypes(t, outputOf([...call, 'commands']));
      assertLines((await outputOf([...call, 'mistakes'])(samplerPayloads())).trim().split('\n'), [
        /^ArgumentException: url is '127/,
        /^InvalidOperationException: there is no map until/,
        /^ArgumentException: sampler has no field 'nmae'; it has flag, u8/,
        /^KeyNotFoundException: sampler has no field 'nmae'/,
        /^KeyNotFoundException: sampler has no field 'walker.health'/,
        /^InvalidOperationException: name is a text, and not a number/,
        /^ArgumentOutOfRangeException: bag has no item 2/,
        /^ArgumentException: the server has no input 'smaple'/,
        /^InvalidOperationException: this value is from an earlier update/,
        /^InvalidOperationException: sampler 9 has left the view/,
        /^InvalidOperationException: a handler .* cannot update it/,
        /^ObjectDisposedException/,
      ]);
      visitors[name] = (...args) => launch([...call, 'visitor', ...args]);
    });
  }

  await t.test('Godot', async (t) => {
    const project = engines.godotProject(addons);
    await engines.importProject(project);
    await checkVectors(t, outputOf(godotScript(project, 'commands.gd')));
    await checkGeneratedTypes(t, outputOf(godotScript(project, 'commands.gd')));
    const slips = await finish([...godotScript(project, 'mistakes.gd'), samplerPayloads()]);
    assert.equal(slips.output(), 'instances: 1\n');
    assertLines(slips.errors().match(/.*ERROR.*/g), [
      /Throng: url is '127/,
      /Throng: sampler has no field 'nmae'; it has flag, u8/,
      /Throng: sampler has no field 'nmae'; it has flag, u8/,
      /Throng: the server has no input 'smaple'/,
      /Throng: sample: bag: item has no field 'cuont'/,
      /Throng: sample: name: 7 does not fit this text/,
      /Throng: sampler 9 has left the view/,
    ]);
    visitors.godot = (...args) => launch([...godotScript(project, 'visitor.gd'), ...args]);
  });

  await t.test('the scenario', (t) => playScenario(t, visitors));
}));
