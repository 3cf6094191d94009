// The reliable stream, inputs, reconnecting, refusals, and payloads that cannot be read.
import {
  BASIC_TYPES,
  mail,
  nearby,
  NOTE,
  notes,
  ping,
  PING,
  Script,
  WALKER,
  walker,
  welcome,
} from './script.mjs';
import { blob, code, enter, field, geometry, hex, patch, section, text, type } from './wire.mjs';

{
  const script = new Script('segments continue the stream, overlap it, or leave a gap');
  const stream = [...welcome(), ...mail(1, 11), ...nearby(12)];
  const part = (from, to) =>
    script.deliver(script.make({ offset: from, segment: stream.slice(from, to) }));
  part(0, 1).expect({ state: 'connecting' }).replies({ offset: 1 });
  part(40, stream.length).replies({ offset: 1 });
  part(0, 50).replies({ offset: 50 });
  part(40, stream.length - 1).expect({ state: 'playing', events: notes(11) });
  part(0, stream.length).expect({ events: notes(12) });
  part(0, stream.length).expect({ events: [] }).replies({ offset: stream.length });
}
{
  const script = new Script('an overtaken payload still gives its segment').welcome();
  const late = script.make({ segment: mail(1, 5) });
  script
    .sections()
    .deliver(late)
    .expect({ events: notes(5) })
    .replies({ earlier: 0b10 });
}

new Script('unknown notices and extra bytes are skipped')
  .welcome()
  .notices(blob([99, 1, 2, 3]), blob([2, NOTE, ...patch({ 0: 4 }), 9, 9]), nearby(0))
  .expect({ state: 'playing', events: notes(4, 0) });

new Script('mail comes once across a reconnection, and afresh for a new avatar')
  .welcome()
  .notices(mail(1, 1), mail(2, 2))
  .sections(enter(0, 7, WALKER))
  .expect({ events: notes(1, 2) })
  .sees({ 7: walker(0, 0) })
  .restart()
  .notices(welcome(), mail(2, 2), mail(3, 3))
  .expect({ events: notes(3), entities: {} })
  .replies()
  .restart()
  .notices(welcome({ avatar: 8 }), mail(1, 4))
  .expect({ avatar: '8', events: notes(4) });

new Script('the numbers of mail wrap')
  .welcome()
  .notices(mail(2 ** 32 - 1, 1), mail(2 ** 32 - 2, 9), mail(1, 2))
  .expect({ events: notes(1, 2) });

for (const last of [0, 65534, 2 ** 32 - 2]) {
  const script = new Script(`inputs repeat until applied, from number ${last + 1}`);
  script
    .send('ping', { n: 9 }, { accepted: false })
    .restart({ lastInput: last })
    .welcome({ lastInput: last });
  for (const n of [1, 2, 3]) script.send('ping', { n });
  script.replies({ first: last + 1, inputs: [1, 2, 3].map(ping) });
  script.lastInput += 2;
  script.sections().replies({ first: last + 3, inputs: [ping(3)] });
  script.lastInput += 1;
  script.sections().replies();
}

new Script('at most 256 inputs wait, and a reply takes as many as fit')
  .welcome()
  .send('ping', { n: 2 ** 30 }, { times: 256 })
  .send('ping', { n: 1 }, { accepted: false })
  .replies({ first: 1, inputs: Array(169).fill(ping(2 ** 30)) });

const grown = [...BASIC_TYPES, type('event', 'extra', 0, [])];
for (const [name, change, inputs] of [
  ['the same avatar gets the inputs that it has not had', {}, [2, 3]],
  ['a new avatar gets no old inputs', { avatar: 8 }, [3]],
  ['a new schema gets no old inputs', { types: grown }, [3]],
]) {
  new Script(name)
    .welcome()
    .send('ping', { n: 1 })
    .send('ping', { n: 2 })
    .restart({ lastInput: 1 })
    .replies({ heard: false, earlier: 0 })
    .welcome({ lastInput: 1, ...change })
    .send('ping', { n: 3 })
    .replies({ first: 2, inputs: inputs.map(ping) });
}

new Script('a server may gain and reorder types and fields', 'note.n:number ping.n')
  .welcome({
    types: [
      type('event', 'note', 3, [field('added', 'entity', 0, 2), field('n', 'i16', 2, 1)]),
      type('event', 'extra', 0, []),
      type('input', 'ping', 2, [field('added', 'u8', 0, 1), field('n', 'u8', 1, 1)]),
    ],
  })
  .notices(blob([2, 0, ...patch({ 0: 1, 2: 10 })]))
  .expect({ events: notes(5) })
  .send('ping', { n: 6 })
  .replies({ first: 1, inputs: [[2, ...patch({ 1: 6 })]] });

{
  const token = Array.from({ length: 2048 }, (_, index) => index % 251);
  const redirect = blob([4, ...token, ...text('ws://127.0.0.1:1/v1/play')]);
  new Script('a redirect may come before the welcome')
    .notices(redirect.slice(0, 1100))
    .expect({ redirect: '' })
    .notices(redirect.slice(1100))
    .expect({ state: 'connecting', redirect: hex(token) });
}

for (const [name, keeps, avatar, entities] of [
  ['the view lasts through a move to another mirror', 1, 7, { 7: walker(0, 0), 9: walker(0, 0) }],
  ['a move after a jump empties the view', 0, 7, {}],
  ['a move to another avatar empties the view', 1, 8, {}],
]) {
  const redirect = blob([4, ...Array(2048).fill(1), ...text(''), keeps]);
  const script = new Script(name)
    .restart({ beat: 500 })
    .welcome()
    .sections(enter(0, 7, WALKER), enter(1, 9, WALKER))
    .notices(redirect.slice(0, 1100))
    .notices(redirect.slice(1100))
    .restart({ beat: 200 })
    .expect({ state: 'connecting', entities: { 7: walker(0, 0), 9: walker(0, 0) } })
    .notices(welcome({ avatar }))
    .expect({ state: 'playing', entities })
    .sections(enter(1, 7, WALKER));
  for (let beat = 0; beat < 26; beat++) script.sections();
  script.sees({ 7: walker(0, 0) });
}

for (const [again, state] of [
  [1, 'lost'],
  [0, 'refused'],
]) {
  new Script(`a close leaves the client ${state}`)
    .welcome()
    .notices(blob([5, again, ...text('closed for the night')]), nearby(1))
    .sections(enter(0, 7, WALKER))
    .expect({ state, reason: 'closed for the night', events: [], entities: {} });
}

const remedy = '; update the older one';
new Script('another protocol is refused')
  .welcome({ version: 1 })
  .expect({ state: 'refused', reason: `the server speaks protocol 1 and this client 2${remedy}` });

for (const [expects, reason] of [
  ['dragon:struct', 'dragon, which the server does not have'],
  ['walker walker.mana:number', 'walker.mana, which the server does not have'],
  ['walker.health.note', 'walker.health.note, which the server does not have'],
  ['walker.health:text', 'walker.health as text, but the server has it as number'],
]) {
  new Script(`a client that expects ${expects} is refused`, expects)
    .welcome()
    .expect({ state: 'refused', reason: `this client needs ${reason}${remedy}` });
}

const unreadable = { state: 'lost', reason: 'the server sent a snapshot that cannot be read' };

for (const [name, parts] of Object.entries({
  'an unknown tag': { sections: [section(17, { 0: [] })] },
  'a block beyond the limit': { sections: [section(32, { [64 * 20000]: [] })] },
  'a section cut short': { sections: [section(1, { 0: [0xc1, 2] })] },
  'an enter with id 0': { sections: [enter(0, 0, WALKER)] },
  'an enter of an unknown type': { sections: [enter(0, 7, 50)] },
  'an enter of an input': { sections: [enter(0, 7, PING)] },
  'a patch beyond its entity': { sections: [enter(0, 7, WALKER, { words: { 25: 1 } })] },
  'a patch that goes backwards': { sections: [section(1, { 0: [0xd0, 5, 1, 0, 1] })] },
  'a varint beyond 32 bits': { sections: [section(1, { 0: code({ z: 2 ** 32 }) })] },
  'an endless varint': { sections: [section(16, { 0: Array(20).fill(0xff) })] },
  'an event that is an entity': { segment: blob([2, WALKER, 0]) },
  'a patch beyond its event': { segment: blob([2, NOTE, ...patch({ 1: 1 })]) },
  'a redirect cut short': { segment: blob([4, 1, 2, 3]) },
  'a second welcome': { segment: welcome() },
})) {
  const script = new Script(`malformed: ${name}`).welcome();
  script.deliver(script.make(parts)).expect(unreadable);
}

const entityWith = (child) => ({ types: [type('entity', 'odd', 30, [child])] });
for (const [name, options] of Object.entries({
  'a field beyond its type': entityWith(field('far', 'u8', 30, 1)),
  'a field of the wrong size': entityWith(field('wide', 'entity', 22, 1)),
  'a scale of zero': entityWith(field('flat', 'float', 22, 1, { scale: 0 })),
  'a list with no item': entityWith(field('empty', 'list', 22, 1, { capacity: 4 })),
  'an enum with no names': entityWith(field('mute', 'enum', 22, 1)),
  'an entity with no head': { types: [type('entity', 'odd', 21, [])] },
  'a box of no material': { geometry: geometry([], [[0, [0, 0, 0], [1, 1, 1]]]) },
  'an endless box': { geometry: geometry([['wall', 3]], [[0, [0, 0, 0], [Infinity, 1, 1]]]) },
})) {
  new Script(`malformed: ${name}`).welcome(options).expect(unreadable);
}

new Script('malformed: a head cut short').welcome().deliver([0, 1, 2]).expect(unreadable);
new Script('malformed: a section before the welcome')
  .sections(enter(0, 7, WALKER))
  .expect(unreadable);
new Script('malformed: mail before the welcome').notices(mail(1, 1)).expect(unreadable);
