// Prints vectors.json: node tests/clients/vectors/make.mjs > tests/clients/vectors.json
//
// The vectors hold every client to the same behaviour. Each case has a `name`, may have `expects`, and has `steps`
// to run on a new client:
//
//   restart    A new connection begins.
//   deliver    This payload arrives.
//   send       Send `input` with `value`, `times` times. Each is `accepted` or not.
//   time_ms    The client's clock now reads this. It starts at 0.
//   predict    From now on, take each `step` input as a move by its `x`.
//   steps_due  Send `value` as a `step` for as long as one is due, which is `count` times.
//   expect     Check `state`, `reason`, `avatar`, `tick`, `tick_seconds`, `redirect`, the next `reply`, all `entities`
//              by id, the `events` since they were last checked, the geometry's `boxes`, or what a `ray`, `move` or
//              `fits` `gives`. Or check `draw_tick`, `server_tick`, `latency_ms`, the `pose` of an `id` at a `tick`,
//              the `predicted` fields, `corrections`, or where the avatar is `drawn`.
//
// Bytes are hex, 64-bit numbers are decimal strings, and a map is a list of `key` and `value`. Fields that a case
// leaves out are not checked.
import './fields.mjs';
import './motion.mjs';
import './crowd.mjs';
import './notices.mjs';
import './geometry.mjs';
import './prediction.mjs';
import { cases } from './script.mjs';

const lines = cases.map(({ steps, ...head }) => {
  const each = steps.map((step) => `    ${JSON.stringify(step)}`).join(',\n');
  return `  ${JSON.stringify(head).slice(0, -1)},"steps":[\n${each}]}`;
});
console.log(`{"version":1,"cases":[\n${lines.join(',\n')}\n]}`);
