// Many seeds of the simulator, and proof that it misses each rule that is taken away.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throng, throngJson } from '../support/program.mjs';

const simulate = (seed, seeds, ...flags) => throng(['simulate', '--seed', `${seed}`, '--seeds', `${seeds}`, '--json', ...flags]);

test('the guarantees hold for 200 seeds, in some of which the world goes back to a save', () => {
  const { violations, restores, faults, deploys } = throngJson(['simulate', '--seeds', '200'], { timeout: 300000 });
  assert.equal(violations, 0);
  assert.ok(restores > 20 && faults > 20 && deploys > 20);
});

const rules = ['fence', 'void', 'mark', 'term', 'wall-clock', 'batch-number', 'commit-first', 'later-tick', 'take-back',
  'one-parcel', 'ask-maker', 'last-holder'];

for (const rule of rules) {
  test(`it notices when the ${rule} rule is broken, and prints the seed`, () => {
    for (let first = 1; first < 1000; first += 4) {
      const { status, stdout, stderr } = simulate(first, 4, '--break', rule);
      if (status === 0) continue;
      assert.equal(status, 1);
      const [{ seed }] = JSON.parse(stdout).failures;
      assert.match(stderr, new RegExp(`seed ${seed}: `));
      assert.equal(simulate(seed, 1).status, 0);
      return;
    }
    assert.fail('no seed failed');
  });
}
