// The bag, and beside it the button for sneaking.
import type { Item, ItemKind } from 'realm-schema';
import { drawItem } from '../draw/items';
import { sprite } from '../draw/paint';
import { ownHero, type Realm } from '../realm';
import { byId, element, fill, onClick, setText } from './dom';

const SHOWN_SLOTS = 6;

const DESCRIPTIONS: Record<ItemKind, string> = {
  coin: 'Coins, to trade with',
  gem: 'A gem, to trade with',
  potion: 'A potion, which heals you',
  ward: 'A ward, which shields you for a while',
};

function slotOf(item: Item): HTMLElement {
  const icon = sprite(1, (pen) => drawItem(pen, item.kind));
  const slot = element('button', `slot ${item.kind}`, icon, element('b', '', `${item.count}`));
  slot.title = DESCRIPTIONS[item.kind];
  return slot;
}

/** A slot for each item, and then empty ones up to `least`. */
export function slotsOf(items: Item[], least: number): HTMLElement[] {
  return Array.from({ length: Math.max(items.length, least) }, (_, index) =>
    items[index] ? slotOf(items[index]) : element('div', 'slot empty'),
  );
}

export function startBag(realm: Realm): () => void {
  const sneak = byId<HTMLButtonElement>('sneak');
  onClick(sneak, () => realm.send('sneak'));
  const build = (bag: Item[]): HTMLElement[] =>
    slotsOf(bag, SHOWN_SLOTS).map((button, slot) => {
      if (slot < 9) button.append(element('kbd', '', `${slot + 1}`));
      onClick(button, () =>
        realm.send(ownHero(realm)?.fields.trade ? 'offer_item' : 'use', { slot }),
      );
      return button;
    });

  return () => {
    const hero = ownHero(realm)?.fields;
    if (!hero) return;
    fill('bag', hero.bag, build);
    sneak.disabled = !hero.sneak_ready;
    sneak.classList.toggle('active', hero.sneaking);
    setText('sneak-text', hero.sneaking ? 'Hidden' : hero.sneak_ready ? 'Sneak' : 'Resting');
  };
}
