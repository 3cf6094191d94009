// Who the player is. A guest's token is all that they have, so none is thrown away: each that has
// worked here is kept, and the one before stands in for one that is refused.
import { ask } from './api';
import { takeFromAddress } from './page';

const LATEST = 'throng-puzzle-token';
const EARLIER = 'throng-puzzle-earlier-tokens';
const MOST_KEPT = 20;

function stored(): string[] {
  return [localStorage.getItem(LATEST) ?? '', ...(localStorage.getItem(EARLIER) ?? '').split(' ')].filter(Boolean);
}

export class Tokens {
  private readonly linked = takeFromAddress('token');
  private readonly untried = [...new Set([this.linked ?? '', ...stored()])].filter(Boolean);

  /** Empty before the first guest. */
  get current(): string {
    return this.untried[0] ?? '';
  }

  get isFromLink(): boolean {
    return this.current === this.linked;
  }

  get hasEarlier(): boolean {
    return this.untried.length > 1;
  }

  async becomeGuestIfNobody(): Promise<void> {
    if (!this.current) this.untried.push((await ask<{ token: string }>('tokens', '', {})).token);
  }

  /** The server has accepted it. */
  keepCurrent(): void {
    const earlier = stored().filter((token) => token !== this.current);
    /* The oldest is most likely the player's own guest. */
    if (earlier.length > MOST_KEPT) earlier.splice(-2, 1);
    localStorage.setItem(EARLIER, earlier.join(' '));
    localStorage.setItem(LATEST, this.current);
  }

  passOverCurrent(): void {
    this.untried.shift();
  }
}
