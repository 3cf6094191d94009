// Telling a designer how an action went, wherever on the page they are.
import { byId, playAddress } from './page';

const SHOWN_MS = 8000;
let timer = 0;

export function notify(text: string, stays = false): void {
  const notice = byId('notice');
  notice.textContent = text;
  notice.hidden = false;
  clearTimeout(timer);
  if (!stays) timer = window.setTimeout(() => (notice.hidden = true), SHOWN_MS);
}

/** A page that is not on HTTPS has no clipboard, and shows the link instead. */
export async function copyLink(wish: Record<string, string>): Promise<void> {
  const link = playAddress(wish);
  try {
    await navigator.clipboard.writeText(link);
    notify(`Copied: ${link}`);
  } catch {
    notify(`Share this link: ${link}`, true);
  }
}
