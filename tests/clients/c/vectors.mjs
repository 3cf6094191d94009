// The C client against vectors.json, in the build under test.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program } from '../../support/program.mjs';
import { checkVectors } from '../vectors/check.mjs';

test('the vectors', (t) =>
  checkVectors(t, (file) => execFileSync(join(dirname(program), 'client_commands'), [file], { encoding: 'utf8' })));
