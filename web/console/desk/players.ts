// Finding an account.
import { element } from '../../element';
import { addressOf, form, input, labelled, link, read, section, table, type Visit, when } from './parts';

export interface Account {
  account: string;
  made: string | null;
  seen: string | null;
  guest: boolean;
  roles: string[];
  entitlements: string[];
  sign_ins: string[];
  revoked: string | null;
  erased: string | null;
  erasing: boolean;
  characters: { character: number; name: string; played: string | null }[];
  in_world: boolean;
  playing: number | null;
  ban: { reason: string; until: string | null } | null;
}

export function nameOf({ character, name }: Account['characters'][number]): string {
  return name || `Character ${character}`;
}

export function badges(account: Account): HTMLElement {
  const all: [unknown, string, string][] = [
    [account.in_world, 'In the world', 'on'],
    [account.ban, 'Banned', 'bad'],
    [account.erasing, 'Being erased', 'bad'],
    [account.erased && !account.erasing && !account.made, 'Erased', 'bad'],
    [account.guest, 'Guest', ''],
  ];
  return element('span', '', ...all.filter(([holds]) => holds).map(([, text, look]) => element('span', `pill ${look}`, text)));
}

export async function showPlayers({ query, reload }: Visit): Promise<Node[]> {
  const search = query.get('search') ?? '';
  const { accounts, next } = await read<{ accounts: Account[]; next: string | null }>('accounts', { search, after: query.get('after') });
  const text = input({ type: 'search', value: search, autofocus: !search });
  const finder = form('Search', '', [labelled("An account's id, or part of a character's name", text)], () => {
    const address = addressOf({ page: 'players', search: text.value.trim() });
    if (address === location.hash) return reload();
    location.hash = address;
  });
  const rows = accounts.map((each) => [
    link(each.characters.map(nameOf).join(', ') || 'No character', { page: 'account', account: each.account }),
    badges(each),
    element('span', 'empty', each.account),
    when(each.seen),
  ]);
  const found = table(['Characters', '', 'Account', 'Last seen'], rows, search ? 'No account has that id or such a name.' : 'Nobody has played yet.');
  return [section('Players', 'wide', finder, found, next ? element('p', '', link('Next page', { page: 'players', search, after: next })) : '')];
}
