// The market: the hero's mail, the auction house, and forms to sell or post what is in the bag.
import type { Catalogue, Item, ItemKind, Listing, Mailbox } from 'realm-schema';
import { ownHero, type Realm } from '../realm';
import { byId, element, fill, onClick, setText } from './dom';

const REFRESH_MS = 1000;

function describe({ kind, count }: Item): string {
  return `${count} ${kind}${count === 1 ? '' : 's'}`;
}

function line(text: string, detail: string, label: string, act: () => void): HTMLElement {
  const button = element('button', '', label);
  onClick(button, act);
  const words = element('span', 'name', text, element('span', 'dim', ` ${detail}`));
  return element('li', 'row', words, button);
}

function showMail(realm: Realm, { waiting, parcels }: Mailbox): void {
  setText('mail-count', waiting ? `${waiting} waiting` : '');
  fill('parcels', parcels, () =>
    parcels.map(({ letter, from, item }) =>
      line(describe(item), `from ${from}`, 'Collect', () => realm.send('collect', { letter })),
    ),
  );
}

function showLots(realm: Realm, { before, count, lots }: Catalogue): void {
  setText('lot-count', lots.length ? `${before + 1}–${before + lots.length} of ${count}` : '');
  byId<HTMLButtonElement>('dearer').disabled = before + lots.length >= count;
  byId<HTMLButtonElement>('cheapest').disabled = before === 0;
  fill('lots', lots, () =>
    lots.map(({ lot, seller, name, item, price }) => {
      const terms = `${describe(item)} for ${describe({ kind: 'coin', count: price })}`;
      const label = seller === realm.avatar ? 'Withdraw' : 'Buy';
      return line(terms, `from ${name}`, label, () => realm.send('buy', { lot }));
    }),
  );
}

/** Keeps the choice, if that is still among the options. */
function offer(id: string, options: Map<string, string>): void {
  const select = byId<HTMLSelectElement>(id);
  const chosen = select.value;
  fill(id, [...options], (all) => all.map(([value, text]) => new Option(text, value)));
  if (options.has(chosen)) select.value = chosen;
}

function offerChoices(realm: Realm): void {
  const bag = ownHero(realm)?.fields.bag ?? [];
  offer('ware', new Map(bag.map(({ kind }) => [kind, kind])));
  const champions = realm.all('leaderboard').at(0)?.fields.ranks ?? [];
  const nearby = realm.all('hero').map(({ id, fields }) => ({ hero: id, name: fields.name }));
  const others = [...champions, ...nearby].filter(({ hero }) => hero !== realm.avatar);
  offer('addressee', new Map(others.map(({ hero, name }) => [`${hero}`, name])));
}

function onSubmit(id: string, act: (item: Item) => void): void {
  byId(id).addEventListener('submit', (event) => {
    event.preventDefault();
    const [kind, count] = [byId<HTMLSelectElement>('ware'), byId<HTMLInputElement>('ware-count')];
    if (kind.reportValidity() && count.reportValidity())
      act({ kind: kind.value as ItemKind, count: count.valueAsNumber });
  });
}

export function startMarket(realm: Realm): () => void {
  const market = byId<HTMLDialogElement>('market');
  const kind = byId<HTMLSelectElement>('lot-kind');
  let after: Listing | undefined;
  let last: Listing | undefined;
  const refresh = (): void => {
    if (!market.open || realm.state !== 'playing') return;
    offerChoices(realm);
    realm.send('check_mail');
    const place = { after_price: after?.price ?? 0, after_lot: after?.lot ?? 0n };
    realm.send('browse', { kind: kind.value as ItemKind, ...place });
  };
  const turnTo = (listing?: Listing): void => {
    after = listing;
    refresh();
  };
  setInterval(refresh, REFRESH_MS);
  onClick(byId('open-market'), () => {
    setText('market-news', '');
    market.showModal();
    turnTo();
  });
  onClick(byId('close-market'), () => market.close());
  onClick(byId('cheapest'), () => turnTo());
  onClick(byId('dearer'), () => turnTo(last));
  kind.addEventListener('change', () => turnTo());
  for (const type of ['keydown', 'pointerdown'])
    market.addEventListener(type, (event) => event.stopPropagation());

  onSubmit('sell', (item) => {
    realm.send('sell', { item, price: byId<HTMLInputElement>('price').valueAsNumber });
    kind.value = item.kind;
    turnTo();
  });
  onSubmit('post', (item) =>
    realm.send('post', { item, to: BigInt(byId<HTMLSelectElement>('addressee').value) }),
  );
  realm.onEvent('mail_shown', ({ box }) => showMail(realm, box));
  realm.onEvent('lots_shown', ({ catalogue }) => {
    last = catalogue.lots.at(-1);
    showLots(realm, catalogue);
  });
  realm.onEvent('chat', ({ channel, text }) => {
    if (channel === 'news') setText('market-news', text);
  });
  return () => setText('wealth', ownHero(realm)?.fields.bag.map(describe).join(', ') ?? '');
}
