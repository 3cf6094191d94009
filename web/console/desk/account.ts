// One account: its characters, and all that support can do to it.
import { element } from '../../element';
import { ask } from '../api';
import { button, notify } from '../parts';
import { eventForm, type Field } from './event_form';
import { facts, form, input, inWords, labelled, link, read, section, select, table, type Visit, when } from './parts';
import { type Account, badges, nameOf } from './players';
import { type Actions, actionTable } from './staff';

type Entity = { id: string; type: string; fields: Record<string, unknown> };
type Inspected = Account & { character: number; avatar: Entity | null; descendants: Entity[] };
type Waiting = { number: number; character: number | null; returned: boolean; type: string | null; fields: object | null };
/** Posts to a route for this account, says so, and shows the page again. */
type Act = (route: string, body: object, done: string) => Promise<void>;

const BANS: [string, string][] = [['3600', 'An hour'], ['86400', 'A day'], ['604800', 'A week'], ['2592000', '30 days'], ['', 'For ever']];

function summary(account: Account): HTMLElement {
  const { ban } = account;
  const pairs: [string, Node | string][] = [
    ['First seen', when(account.made)],
    ['Last seen', when(account.seen)],
    ['Signs in as', account.sign_ins.join(', ')],
    ['Roles', account.roles.join(', ')],
    ['Entitlements', account.entitlements.join(', ')],
    ['Banned for', ban?.reason ?? ''],
    ['Ban ends', ban ? when(ban.until) || 'Never' : ''],
    ['Credentials revoked', when(account.revoked)],
    ['Erased', when(account.erased)],
  ];
  const title = element('h3', '', account.account, ' ', badges(account));
  return section('Account', 'wide', title, facts(pairs.filter(([, value]) => value)));
}

function describeEntity({ id, fields }: Entity): HTMLElement {
  return facts([['id', id], ...Object.entries(fields).map(([name, value]): [string, string] => [name, inWords(value)])]);
}

function characters(account: Inspected): HTMLElement {
  const tabs = account.characters.map((each) => {
    const query = { page: 'account', account: account.account, character: each.character };
    return link(`${nameOf(each)}${each.character === account.playing ? ' · playing' : ''}`, query, each.character === account.character ? 'pill on' : 'pill');
  });
  const children = account.descendants.map((each) => element('details', '', element('summary', '', `${each.type} ${each.id}`), describeEntity(each)));
  const avatar = account.avatar ? describeEntity(account.avatar) : element('p', 'empty', 'There is no avatar.');
  return section('Characters', '', element('div', 'row', ...tabs), avatar, ...children);
}

function moderation(account: Account, act: Act): HTMLElement {
  const reason = input();
  const length = select(BANS);
  const told = (): object => ({ reason: reason.value.trim() || undefined });
  const kick = form('Kick', 'quiet', [], () => act('kick', told(), 'The player is kicked.'));
  const ban = form('Ban', 'danger', [labelled('Length of a ban', length)], () =>
    act('ban', { ...told(), seconds: Number(length.value) || undefined }, 'The account is banned.'),
  );
  const unban = form('Lift the ban', '', [], () => act('unban', {}, 'The ban is lifted.'));
  const revoke = form('Revoke credentials', 'quiet', [], async () => {
    const warning = account.guest ? 'A guest cannot sign in again, and so loses this account.' : 'The player must sign in again.';
    if (confirm(`End every credential of this account? ${warning}`)) await act('revoke', {}, 'The credentials are revoked.');
  });
  const others = element('div', 'row', account.in_world ? kick : '', account.ban ? unban : '', revoke);
  return section('Kick and ban', '', labelled('Reason, which the player sees', reason), ban, others);
}

function grants(account: Account, act: Act): HTMLElement {
  const [roles, entitlements] = [account.roles, account.entitlements].map((names) => input({ value: names.join(', ') }));
  // A name may hold a comma, so a list that nobody has touched is not read back.
  const changed = ({ value }: HTMLInputElement, before: string[]): string[] =>
    value === before.join(', ') ? before : value.split(',').map((name) => name.trim()).filter(Boolean);
  const save = form('Save', 'quiet', [labelled('Roles', roles), labelled('Entitlements', entitlements)], () =>
    act('grant', { roles: changed(roles, account.roles), entitlements: changed(entitlements, account.entitlements) }, 'They are saved.'),
  );
  return section('Grants', '', save);
}

function waitingEvents(account: Account, { waiting, next }: { waiting: Waiting[]; next: number | null }, act?: Act): HTMLElement {
  const cancel = ({ number, type }: Waiting): void => {
    if (confirm(`Destroy this ${type}, with whatever it carries? That cannot be undone.`))
      act?.('waiting/cancel', { number }, 'It is cancelled.').catch((problem: Error) => notify(problem.message));
  };
  const rows = waiting.map((each) => {
    const character = account.characters.find((other) => other.character === each.character);
    return [
      `${each.type ?? 'Unreadable'}${each.returned ? ', returned' : ''}`,
      inWords(each.fields),
      character ? `for ${nameOf(character)}` : '',
      act ? button('Cancel', () => cancel(each)) : '',
    ];
  });
  const more = next ? element('p', '', link('Later ones', { page: 'account', account: account.account, after: next })) : '';
  return section('Waiting for them', '', table(['Event', 'Fields', '', ''], rows, 'Nothing waits.'), more);
}

function privacy({ account }: Account, reload: () => Promise<void>): HTMLElement {
  const download = form('Export all that is held', 'quiet', [], async () => {
    const file = new Blob([JSON.stringify(await read('export', { account }), null, 2)], { type: 'application/json' });
    const address = URL.createObjectURL(file);
    Object.assign(element('a'), { href: address, download: `${account}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  });
  const word = input({ required: true });
  const erase = form('Erase for good', 'danger', [labelled('Type "erase" to erase this account', word)], async () => {
    if (word.value.trim().toLowerCase() !== 'erase') throw new Error('Type "erase" first. Nothing can undo this.');
    const { state } = await ask<{ state: string }>('admin/accounts', { account }, 'DELETE');
    notify(state === 'erased' ? 'The account is erased.' : 'The erasure has begun, and will finish by itself.');
    await reload();
  });
  return section('Their data', '', download, erase);
}

export async function showAccount({ query, may, reload }: Visit): Promise<Node[]> {
  const name = query.get('account');
  if (!name) throw new Error('The address names no account.');
  const [account, waiting, { events }, record] = await Promise.all([
    read<Inspected>('accounts', { account: name, character: query.get('character') }),
    read<{ waiting: Waiting[]; next: number | null }>('waiting', { account: name, after: query.get('after') }),
    read<{ events: Field[] }>('event-types'),
    read<Actions>('record', { account: name, limit: 10 }),
  ]);
  const act: Act = async (route, body, done) => {
    await ask(`admin/${route}`, { account: name, ...body });
    notify(done);
    await settle();
  };
  // A kick or an event takes a few ticks to show.
  const settle = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 400)).then(reload);
  const tools = may('support') ? [moderation(account, act), section('Send an event', '', eventForm(account, events, settle))] : [];
  const rest = [...(may('operate') ? [grants(account, act)] : []), ...(may('support') ? [privacy(account, reload)] : [])];
  const older = record.next ? element('p', '', link('All of it', { page: 'record', account: name })) : '';
  return [
    summary(account),
    characters(account),
    element('div', 'column', ...tools, waitingEvents(account, waiting, may('support') ? act : undefined), ...rest),
    section('Record', 'wide', actionTable(record, false), older),
  ];
}
