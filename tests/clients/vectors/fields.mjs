// Every kind of field, in an entity, an event and an input.
import { BASIC_TYPES, Script } from './script.mjs';
import { blob, enter, field, code, patch, section, text, type } from './wire.mjs';

const WORDS = 48;
const [SAMPLER, SAMPLE_INPUT, SAMPLE_EVENT] = [3, 4, 5];

const item = (kind, words = 1, more = {}) => field('item', kind, 0, words, more);

const fieldsFrom = (at) => [
  field('flag', 'bool', at, 1),
  field('u8', 'u8', at + 1, 1),
  field('u16', 'u16', at + 2, 1),
  field('u32', 'u32', at + 3, 1),
  field('u64', 'u64', at + 4, 2),
  field('i8', 'i8', at + 6, 1),
  field('i16', 'i16', at + 7, 1),
  field('i32', 'i32', at + 8, 1),
  field('i64', 'i64', at + 9, 2),
  field('float', 'float', at + 11, 1, { scale: 4 }),
  field('angle', 'angle', at + 12, 1, { scale: 256 }),
  field('place', 'position', at + 13, 3, { scale: 2 }),
  field('vector', 'vector', at + 16, 3, { scale: 8 }),
  field('turn', 'quaternion', at + 19, 4, { scale: 1024 }),
  field('friend', 'entity', at + 23, 2),
  field('name', 'string', at + 25, 3, { capacity: 8 }),
  field('data', 'bytes', at + 28, 3, { capacity: 5 }),
  field('pair', 'array', at + 31, 2, { capacity: 2, children: [item('i8')] }),
  field('bag', 'list', at + 33, 7, {
    capacity: 3,
    children: [
      item('struct', 2, { children: [field('kind', 'u8', 0, 1), field('count', 'u16', 1, 1)] }),
    ],
  }),
  field('scores', 'map', at + 40, 7, {
    capacity: 2,
    children: [field('key', 'entity', 0, 2), field('value', 'u32', 2, 1)],
  }),
  field('mood', 'enum', at + 47, 1, { children: [text('calm'), text('cross')] }),
];

const types = [
  ...BASIC_TYPES,
  type('entity', 'sampler', 22 + WORDS, fieldsFrom(22)),
  type('input', 'sample', WORDS, fieldsFrom(0)),
  type('event', 'sampled', WORDS, fieldsFrom(0)),
];

/** Each field's words, in order, and what they mean. */
const SAMPLES = {
  flag: [[1], true],
  u8: [[255], 255],
  u16: [[65535], 65535],
  u32: [[0xffffffff], 4294967295],
  u64: [[0xffffffff, 0xffffffff], '18446744073709551615'],
  i8: [[255], -128],
  i16: [[65534], 32767],
  i32: [[0xffffffff], -2147483648],
  i64: [[0xfffffffe, 0xffffffff], '-2'],
  float: [[13], -1.75],
  angle: [[192], 1.5 * Math.PI],
  place: [[2, 5, 400], { x: 0.5, y: -1.5, z: 100 }],
  vector: [[16, 0, 1], { x: 1, y: 0, z: -0.125 }],
  turn: [[1024, 1023, 1024, 1023], { x: 0.5, y: -0.5, z: 0.5, w: -0.5 }],
  friend: [[1, 0x200000], '9007199254740993'],
  name: [[0xabc36f5a, 0x899f9ff0, 0], 'Zoë🟉'],
  data: [[5, 0x030200ff, 4], 'ff00020304'],
  pair: [
    [1, 4],
    [-1, 2],
  ],
  bag: [
    [2, 1, 300, 0, 9, 0, 0],
    [
      { kind: 1, count: 300 },
      { kind: 0, count: 9 },
    ],
  ],
  scores: [
    [2, 9, 0, 50, 4, 1, 60],
    [
      { key: '9', value: 50 },
      { key: '4294967300', value: 60 },
    ],
  ],
  mood: [[1], 'cross'],
};
const values = Object.fromEntries(
  Object.entries(SAMPLES).map(([name, [, value]]) => [name, value]),
);
const wordsFrom = (at) =>
  Object.fromEntries(
    Object.values(SAMPLES)
      .flatMap(([words]) => words)
      .map((word, index) => [at + index, word || undefined]),
  );
const sampler = (fields) => ({ 9: { type: 'sampler', fields } });

new Script('every kind of field, in an entity')
  .welcome({ types })
  .sections(enter(0, 9, SAMPLER, { words: wordsFrom(22) }))
  .sees(sampler(values));

new Script('every kind of field, in an event')
  .welcome({ types })
  .notices(blob([2, SAMPLE_EVENT, ...patch(wordsFrom(0))]))
  .expect({ events: [{ type: 'sampled', fields: values }] });

new Script('every kind of field, in an input')
  .welcome({ types })
  .send('sample', values)
  .replies({ first: 1, inputs: [[SAMPLE_INPUT, ...patch(wordsFrom(0))]] });

new Script('zero words are the defaults')
  .welcome({ types })
  .sections(enter(0, 9, SAMPLER))
  .sees(
    sampler({
      flag: false,
      i64: '0',
      float: 0,
      friend: '0',
      name: '',
      data: '',
      pair: [0, 0],
      bag: [],
      scores: [],
      mood: 'calm',
    }),
  );

new Script('a patch changes one item of a list and leaves the rest')
  .welcome({ types })
  .sections(enter(0, 9, SAMPLER, { words: wordsFrom(22) }))
  .sees(sampler({ bag: values.bag }))
  .sections(section(1, { 0: code({ words: { [22 + 37]: 10 } }) }))
  .sees(
    sampler({
      ...values,
      bag: [
        { kind: 1, count: 300 },
        { kind: 0, count: 10 },
      ],
    }),
  );

new Script('impossible counts, enums and text stay within their fields')
  .welcome({ types })
  .sections(
    enter(0, 9, SAMPLER, {
      words: { 47: 0x41414141, 48: 0x41414141, 49: 0x41414141, 50: 99, 55: 99, 69: 2 },
    }),
  )
  .sees(
    sampler({
      name: '',
      data: '0000000000',
      bag: [{ kind: 0 }, { kind: 0 }, { kind: 0 }],
      mood: '',
    }),
  );

new Script('inputs round halves away from zero, and angles wrap')
  .welcome({ types })
  .send('sample', { u8: 2.5, u16: -3, i8: -2.5, float: -0.125, angle: -Math.PI / 2 })
  .send('sample', {})
  .replies({
    first: 1,
    inputs: [
      [SAMPLE_INPUT, ...patch({ 1: 3, 6: 5, 11: 1, 12: 192 })],
      [SAMPLE_INPUT, 0],
    ],
  });

new Script('a number may fill a 64-bit field')
  .welcome({ types })
  .send('sample', { u64: 2 ** 32 + 5, i64: -2 })
  .replies({ first: 1, inputs: [[SAMPLE_INPUT, ...patch({ 4: 5, 5: 1, 9: 0xfffffffe, 10: 0xffffffff })]] });

new Script('an input that does not fit is not sent')
  .welcome({ types })
  .send('sample', { name: 'ninebytes' }, { accepted: false })
  .send('sample', { data: '000102030405' }, { accepted: false })
  .send('sample', { bag: [{}, {}, {}, {}] }, { accepted: false })
  .send('sample', { u64: -1 }, { accepted: false })
  .send('sample', { i64: 1e30 }, { accepted: false })
  .send('sample', { mood: 'merry' }, { accepted: false })
  .send('sample', { missing: 1 }, { accepted: false })
  .send('note', {}, { accepted: false })
  .replies();

const classes =
  'flag:bool u8:number i64:int64 friend:entity mood:enum name:text data:bytes place:vector turn:quaternion pair:list bag.item:struct bag.item.count:number scores:map scores.key:entity float';
new Script('expectations of every class are met', `note ${classes.replace(/\S+/g, 'sampler.$&')}`)
  .welcome({ types })
  .expect({ state: 'playing' });
