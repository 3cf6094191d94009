// A form for any event of the schema.
import { element } from '../../element';
import { ask } from '../api';
import { notify } from '../parts';
import { form, input, labelled, select } from './parts';
import { type Account, nameOf } from './players';

export interface Field {
  name: string;
  kind: string;
  min?: number;
  max?: number;
  capacity?: number;
  values?: string[];
  fields?: Field[];
}

/** `value` gives undefined for what was left empty, which the server takes as zero. */
type Control = { shown: HTMLElement; value: () => unknown };

const AXES: Record<string, string> = { position: 'xyz', vector: 'xyz', quaternion: 'xyzw' };

function group(fields: Field[], legend?: string): Control {
  const controls = fields.map(controlFor);
  return {
    shown: element('fieldset', '', legend ? element('legend', '', legend) : '', ...controls.map(({ shown }) => shown)),
    value: () => Object.fromEntries(controls.map(({ value }, index) => [fields[index].name, value()])),
  };
}

/** A list, an array or a map, which grows an item at a time. */
function collection({ name, kind, capacity = 0, fields = [] }: Field): Control {
  const items: Control[] = [];
  const add = Object.assign(element('button', 'quiet', `Add to ${name}`), { type: 'button' });
  add.onclick = () => {
    const item = group(fields);
    add.before(item.shown);
    add.hidden = items.push(item) === capacity;
  };
  const value = (): unknown => {
    const rows = items.map((item) => Object.values(item.value() as object));
    return kind === 'map' ? Object.fromEntries(rows.filter(([key]) => key !== undefined)) : rows.map(([item]) => item);
  };
  return { shown: element('fieldset', '', element('legend', '', name), add), value };
}

function controlFor(field: Field): Control {
  const { name, kind, min, max, values, fields = [] } = field;
  if (kind === 'struct') return group(fields, name);
  if (AXES[kind]) return group([...AXES[kind]].map((axis) => ({ name: axis, kind: 'float' })), name);
  if (['list', 'array', 'map'].includes(kind)) return collection(field);
  if (values) {
    const choice = select(values.map((each) => [each, each]));
    return { shown: labelled(name, choice), value: () => choice.value };
  }
  const box = input();
  const shown = labelled(kind === 'bytes' ? `${name} (base64)` : name, box);
  if (kind === 'bool') {
    box.type = 'checkbox';
    return { shown, value: () => box.checked };
  }
  if (kind === 'string') return { shown, value: () => box.value };
  // A number of JavaScript's would round these.
  if (['bytes', 'entity', 'u64', 'i64'].includes(kind)) return { shown, value: () => box.value.trim() || undefined };
  Object.assign(box, { type: 'number', placeholder: '0', min: min ?? '', max: max ?? '', step: /^[ui]\d/.test(kind) ? '1' : 'any' });
  return { shown, value: () => (box.value ? box.valueAsNumber : undefined) };
}

function freshId(): string {
  return `console-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
}

export function eventForm(account: Account, events: Field[], done: () => Promise<void>): HTMLElement {
  const type = select([['', 'Choose…'], ...events.map(({ name }): [string, string] => [name, name]).sort()]);
  const character = select([['', 'Whichever plays'], ...account.characters.map((each): [string, string] => [`${each.character}`, nameOf(each)])]);
  let fields = group([]);
  type.required = true;
  type.onchange = () => {
    const before = fields.shown;
    fields = group(events.find(({ name }) => name === type.value)?.fields ?? []);
    before.replaceWith(fields.shown);
  };
  // It stays the same until an answer comes, so that sending again cannot give a gift twice.
  const id = freshId();
  return form('Send', '', [labelled('Event', type), labelled('For', character), fields.shown], async () => {
    await ask('admin/events', { id, account: account.account, character: character.value || undefined, type: type.value, fields: fields.value() });
    notify(`The ${type.value} is sent.`);
    await done();
  });
}
