// Keys with a role, and the record of who did what.
import { element } from '../../element';
import { ask } from '../api';
import { button, notify } from '../parts';
import { form, input, inWords, labelled, link, read, section, select, table, type Visit, when } from './parts';

export interface Actions {
  actions: { time: string; key: string; action: string; account: string | null; details: object | null }[];
  next: string | null;
}

export function actionTable({ actions }: Actions, withAccounts: boolean): HTMLElement {
  const rows = actions.map(({ time, key, action, account, details }) => [
    when(time),
    link(key, { page: 'record', by: key }),
    element('b', '', action),
    // An erased account has no details, and no id to follow.
    ...(withAccounts ? [account && details ? link(account, { page: 'account', account }) : (account ?? '')] : []),
    element('span', 'empty', inWords(details)),
  ]);
  return table(['When', 'Who', 'Did', ...(withAccounts ? ['To'] : []), 'With'], rows, 'Nothing yet.');
}

export async function showRecord({ query }: Visit): Promise<Node[]> {
  const filter = { account: query.get('account'), by: query.get('by') };
  const page = await read<Actions>('record', { ...filter, before: query.get('before') });
  const title = `What was done${filter.by ? ` by ${filter.by}` : ''}${filter.account ? ` to ${filter.account}` : ''}`;
  const older = page.next ? element('p', '', link('Older', { page: 'record', ...filter, before: page.next })) : '';
  return [section(title, 'wide', actionTable(page, true), older)];
}

export async function showKeys({ reload }: Visit): Promise<Node[]> {
  const { keys } = await read<{ keys: { name: string; role: string; made: string }[] }>('keys');
  const revoke = (name: string): void => {
    if (confirm(`Revoke the key of ${name}?`)) ask('admin/keys/revoke', { name }).then(reload, (problem: Error) => notify(problem.message));
  };
  const rows = keys.map(({ name, role, made }) => [link(name, { page: 'record', by: name }), role, when(made), button('Revoke', () => revoke(name))]);
  const name = input({ required: true });
  const role = select([['read', 'read: look at everything'], ['support', 'support: act on accounts too'], ['operate', 'operate: change the world too']]);
  const add = form('Make a key', '', [labelled('Holder', name), labelled('Role', role)], async () => {
    const made = await ask<{ name: string; key: string }>('admin/keys', { name: name.value.trim(), role: role.value });
    await reload();
    const secret = element('code', 'secret', made.key);
    document.querySelector('#desk')?.prepend(section('Copy it now', 'wide', element('p', '', `The key of ${made.name} is not shown again.`), secret));
  });
  return [section('Keys', '', table(['Holder', 'Role', 'Made', ''], rows, 'There is only the admin key.')), section('A new key', '', add)];
}
