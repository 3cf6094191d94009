// A case in the making: it plays the mirror, and keeps its counters so that cases need not.
import * as wire from './wire.mjs';

const { blob, field, patch, type, u32, varint } = wire;

const SEGMENT_BYTES = 1100;

export const [WALKER, PING, NOTE] = [0, 1, 2];
export const [HEALTH, TELEPORTS, PARENT] = [23, 19, 20];

export const BASIC_TYPES = [
  type('entity', 'walker', 25, [
    field('position', 'position', 0, 3, { scale: 4 }),
    field('hidden', 'angle', 24, 1, { scale: 1024, access: 2 }),
    field('facing', 'angle', 22, 1, { scale: 1024 }),
    field('health', 'u8', HEALTH, 1),
  ]),
  type('input', 'ping', 1, [field('n', 'u32', 0, 1)]),
  type('event', 'note', 1, [field('n', 'u32', 0, 1)]),
];

export function welcome({
  version = 2,
  avatar = 7,
  lastInput = 0,
  tick = 100,
  types = BASIC_TYPES,
  geometry = wire.geometry(),
  latency = [],
} = {}) {
  return blob([
    0,
    version,
    ...varint(avatar),
    ...u32(lastInput),
    ...varint(tick),
    ...varint(40000),
    ...blob(wire.schema(...types)),
    ...blob(geometry),
    ...latency,
  ]);
}

export const mail = (number, n) => blob([1, ...u32(number), NOTE, ...patch({ 0: n })]);
export const nearby = (n) => blob([2, NOTE, ...patch({ 0: n })]);
export const notes = (...numbers) => numbers.map((n) => ({ type: 'note', fields: { n } }));
export const ping = (n) => [PING, ...patch({ 0: n })];

/** A walker at so many steps, which are quarters of a metre, and 1,024ths of a turn. */
export function walker(x, y, { z = 0, facing = 0, health = 0, ...head } = {}) {
  const position = { x: x / 4, y: y / 4, z: z / 4 };
  return {
    type: 'walker',
    ...head,
    fields: { position, facing: (facing / 512) * Math.PI, health },
  };
}

export const cases = [];

export class Script {
  steps = [];

  constructor(name, expects) {
    cases.push({ name, expects, steps: this.steps });
    this.restart();
  }

  restart(counters = {}) {
    this.steps.push({ restart: true });
    return Object.assign(
      this,
      { sequence: 0, beat: 0, tick: 100, lastInput: 0, offset: 0, visit: 0 },
      counters,
    );
  }

  /** Makes the next payload, of the next beat unless told otherwise, without delivering it. */
  make({ beats = 1, ...parts } = {}) {
    this.sequence++;
    this.beat += beats;
    this.tick += beats;
    const payload = wire.snapshot({ ...this, ...parts });
    if (parts.offset === undefined) this.offset += parts.segment?.length ?? 0;
    return payload;
  }

  deliver(payload) {
    this.steps.push({ deliver: wire.hex(payload) });
    return this;
  }

  after(beats, ...sections) {
    return this.deliver(this.make({ beats, sections }));
  }

  sections(...sections) {
    return this.after(1, ...sections);
  }

  notices(...notices) {
    const bytes = notices.flat();
    while (bytes.length) this.deliver(this.make({ segment: bytes.splice(0, SEGMENT_BYTES) }));
    return this;
  }

  welcome(options) {
    return this.notices(welcome(options));
  }

  send(input, value, { accepted = true, times = 1 } = {}) {
    this.steps.push({ send: { input, value, accepted, times } });
    return this;
  }

  at(ms) {
    this.steps.push({ time_ms: ms });
    return this;
  }

  predict() {
    this.steps.push({ predict: true });
    return this;
  }

  stepsDue(count, value) {
    this.steps.push({ steps_due: { count, value } });
    return this;
  }

  expect(what) {
    this.steps.push({ expect: what });
    return this;
  }

  sees(entities) {
    return this.expect({ state: 'playing', entities });
  }

  /** By default, the reply to a run of payloads from 1 with none lost. */
  replies(parts = {}) {
    const all = {
      newest: this.sequence,
      earlier: 2 ** (this.sequence - 1) - 1,
      offset: this.offset,
    };
    return this.expect({ reply: wire.hex(wire.reply({ ...all, ...parts })) });
  }
}
