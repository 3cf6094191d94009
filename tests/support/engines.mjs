// Godot, .NET, Mono and Wine, and the packages for them. Each of these programs may reach out, so
// use this only inside `isolated`.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program, scratchFolder, throng } from './program.mjs';
import { start } from './server.mjs';

const checkout = process.cwd();
const tools = join(checkout, 'build/tools');
const dotnetRoot = process.env.DOTNET_ROOT ?? join(tools, 'dotnet/lib/dotnet');
const home = scratchFolder();

const env = {
  ...process.env,
  HOME: home,
  XDG_DATA_HOME: home,
  XDG_CONFIG_HOME: home,
  XDG_CACHE_HOME: home,
  GODOT_SILENCE_ROOT_WARNING: '1',
  DOTNET_ROOT: dotnetRoot,
  DOTNET_NOLOGO: '1',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  LC_ALL: 'C.UTF-8',
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree=;mshtml=',
  WINEPREFIX: join(home, 'wine'),
};

export const godot = process.env.GODOT ?? join(tools, 'godot/godot');
export const dotnet = join(dotnetRoot, 'dotnet');

/** As `start`, with a home of its own. */
export function launch([command, ...args], options = {}) {
  assert.ok(process.env.THRONG_ISOLATED, 'this needs a network namespace of its own');
  return start(command, args, { ...options, env: { ...env, ...options.env } });
}

/** Runs to a successful end, and gives the process. */
export async function finish(call, options) {
  const running = launch(call, options);
  assert.equal(await running.ended, 0, `${call.join(' ')}\n${running.output().slice(-4000)}${running.errors().slice(-4000)}`);
  return running;
}

/** Makes the archives, and unpacks each in a new folder. */
export async function unpackPackages() {
  const made = scratchFolder();
  await finish(['packaging/engines.sh', dirname(program), made]);
  const unpack = async (prefix) => {
    const folder = scratchFolder();
    await finish(['cmake', '-E', 'tar', 'xf', join(made, readdirSync(made).find((name) => name.startsWith(prefix)))], { cwd: folder });
    return join(folder, readdirSync(folder)[0]);
  };
  return { addons: await unpack('throng-godot'), unity: await unpack('org.throng'), windows: await unpack('throng-windows') };
}

/** The same folders as the build leaves them, which needs no build for Windows. */
export const built = {
  addons: join(dirname(program), 'engines/godot/addons'),
  unity: join(dirname(program), 'engines/unity/org.throng.client'),
};

const SCHEMAS = {
  awkward: 'tests/clients/awkward.yaml',
  realm: 'examples/realm/schema.yaml',
  sampler: 'tests/clients/vectors/sampler.yaml',
  starter: 'examples/starter/schema.yaml',
  tour: 'tests/clients/tour/schema.yaml',
};

function generate(language, ending, folder) {
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    const { status, stderr } = throng(['schema', schema, `--${language}`, join(folder, `${name}.${ending}`)]);
    assert.equal(status, 0, stderr);
  }
  return folder;
}

/** The tests' project, with the addon and the generated clients. It has not been imported. */
export function godotProject(addons) {
  const project = generate('gdscript', 'gd', scratchFolder());
  cpSync('tests/clients/godot', project, { recursive: true });
  cpSync('bench/engines/measure.gd', join(project, 'measure.gd'));
  cpSync(addons, join(project, 'addons'), { recursive: true });
  // As docs/godot.md advises, or Godot would crash on leaving its first headless import.
  mkdirSync(join(project, '.godot'));
  writeFileSync(join(project, '.godot/extension_list.cfg'), 'res://addons/throng/throng.gdextension\n');
  return project;
}

export async function importProject(project) {
  const imported = await finish([godot, '--headless', '--path', project, '--import']);
  assert.doesNotMatch(imported.output() + imported.errors(), /ERROR|WARNING/);
}

/** The call that runs one of the project's scripts. Its arguments go at the end. */
export function godotScript(project, script) {
  return [godot, '--headless', '--no-header', '--path', project, '--script', script, '--'];
}

/** Builds tests/clients/csharp, and gives the call that runs it. */
export async function buildForDotnet(unity, ...flags) {
  const project = scratchFolder();
  cpSync('tests/clients/csharp', project, { recursive: true });
  const places = { Package: unity, Generated: generate('csharp', 'cs', scratchFolder()), Checkout: checkout };
  const settings = Object.entries(places).map(([name, place]) => `-p:${name}=${place}`);
  await finish([dotnet, 'build', project, '-c', 'Release', '--disable-build-servers', '-o', join(project, 'out'), ...settings, ...flags]);
  return [dotnet, join(project, 'out/Tests.dll')];
}

/** The same as C# 9 on Mono's class library, which is as near to Unity as we can get. */
export async function buildForMono(unity) {
  const out = generate('csharp', 'cs', scratchFolder());
  const folders = [out, join(unity, 'Runtime'), join(unity, 'Runtime/Unity'), 'tests/clients/csharp', 'bench/engines', 'examples/starter/unity/Assets'];
  const sources = folders.flatMap((folder) => readdirSync(folder).filter((name) => name.endsWith('.cs')).map((name) => join(folder, name)));
  const libraries = ['mscorlib', 'System', 'System.Core', 'System.Net.Http'].map((name) => `-r:/usr/lib/mono/4.5/${name}.dll`);
  const compiler = readdirSync(join(dotnetRoot, 'sdk')).map((each) => join(dotnetRoot, 'sdk', each, 'Roslyn/bincore/csc.dll')).find(existsSync);
  const flags = ['-nologo', '-noconfig', '-nostdlib', '-langversion:9', '-unsafe', '-optimize', '-warnaserror'];
  await finish([dotnet, compiler, ...flags, ...libraries, `-out:${out}/Tests.exe`, ...sources]);
  symlinkSync(join(unity, 'Plugins/Linux/libthrong-client.so'), join(out, 'libthrong-client.so'));
  return ['mono', join(out, 'Tests.exe')];
}
