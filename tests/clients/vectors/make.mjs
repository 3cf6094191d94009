// Prints vectors.json: node tests/clients/vectors/make.mjs > tests/clients/vectors.json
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
