// For `./dev lint`: .NET's formatter and analysers on all the C#, and Godot's own analyser on all the
// GDScript, generated code included. Any warning fails. With --fix, it lays the C# out first.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as engines from '../support/engines.mjs';
import { isolated } from '../support/isolated.mjs';

const { built, dotnet, finish } = engines;

/** Those that are on by default become errors, and so do these. */
const STRICTER = ['untyped_declaration', 'unsafe_call_argument', 'unsafe_method_access', 'unsafe_property_access'];

const LIST_WARNINGS = `extends SceneTree
func _initialize() -> void:
	for setting: Dictionary in ProjectSettings.get_property_list():
		var key: String = setting.name
		if key.begins_with("debug/gdscript/warnings/") and is_same(ProjectSettings.get_setting(key), 1):
			print(key.get_file())
	quit()
`;

const LOAD_ALL = `extends SceneTree
func _initialize() -> void:
	for folder: String in ["res://", "res://addons/throng/"]:
		for file: String in DirAccess.get_files_at(folder):
			if file.ends_with(".gd"):
				load(folder + file)
	quit()
`;

async function lintGodot() {
  const project = engines.godotProject(built.addons);
  for (const script of ['main.gd', 'player.gd']) cpSync(`examples/starter/godot/${script}`, join(project, script));
  const run = (script, source) => (writeFileSync(join(project, script), source), finish(engines.godotScript(project, script)));
  await engines.importProject(project);
  const warnings = (await run('warnings.gd', LIST_WARNINGS)).output().trim().split('\n');
  assert.ok(warnings.includes('unused_variable'), `${warnings}`);
  appendFileSync(join(project, 'project.godot'), [...warnings, ...STRICTER].map((name) => `gdscript/warnings/${name}=2\n`).join(''));
  const complaints = (await run('all.gd', LOAD_ALL)).errors();
  assert.ok(!complaints, complaints);
}

async function lintCsharp() {
  const folders = ['bench/engines', 'clients/csharp', 'examples/starter/unity', 'tests/clients/csharp'];
  const onlyCheck = process.argv.includes('--fix') ? [] : ['--verify-no-changes'];
  await finish([dotnet, 'format', 'whitespace', '--folder', ...onlyCheck, '--include', ...folders.map((each) => `${each}/`)]);
  await engines.buildForDotnet(built.unity, '-p:Lint=true');
}

isolated(() => Promise.all([lintGodot(), lintCsharp()]));
