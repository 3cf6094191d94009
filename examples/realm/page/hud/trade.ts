// A request to trade, and the table of a trade between two heroes.
import type { Offer } from 'realm-schema';
import { ownHero, type Realm } from '../realm';
import { slotsOf } from './bag';
import { byId, element, fill, onClick, setText } from './dom';

const OFFER_SLOTS = 6;

function showOffer(id: string, name: string, offer: Offer): void {
  byId(id).classList.toggle('accepted', offer.accepted);
  fill(id, [name, offer], () => [
    element(
      'div',
      'row',
      element('strong', 'name', name),
      element('span', 'dim', offer.accepted ? '✓ accepted' : 'deciding'),
    ),
    element('div', 'slots', ...slotsOf(offer.items, OFFER_SLOTS)),
  ]);
}

export function startTrade(realm: Realm): () => void {
  const accept = byId<HTMLButtonElement>('accept-trade');
  // The player accepts what is on the screen, which may be older than what has arrived.
  let revision = 0;
  let asker = 0n;
  onClick(byId('agree-to-trade'), () => realm.send('answer_trade', { hero: asker, accept: true }));
  onClick(byId('decline-trade'), () => realm.send('answer_trade', { hero: asker, accept: false }));
  onClick(accept, () => realm.send('accept_trade', { revision }));
  onClick(byId('cancel-trade'), () => realm.send('cancel_trade'));

  return () => {
    const hero = ownHero(realm)?.fields;
    asker = hero?.trade_request.hero ?? 0n;
    byId('trade-request').hidden = !asker;
    setText('trade-asker', hero?.trade_request.name ?? '');

    const trade = realm.get('trade', hero?.trade ?? 0n)?.fields;
    byId('trade').hidden = !trade || trade.closed;
    if (!trade) return;
    const side = trade.offers.findIndex((offer) => offer.trader === realm.avatar);
    const [own, theirs] = [trade.offers[side], trade.offers[1 - side]];
    showOffer('own-offer', 'You', own);
    showOffer('their-offer', realm.get('hero', theirs.trader)?.fields.name ?? 'Far away', theirs);
    accept.disabled = own.accepted;
    revision = trade.revision;
  };
}
