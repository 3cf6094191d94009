// The tabs that open one panel at a time on a small screen. compact.css does the showing.
import { byId, onClick } from './dom';

/** With no name, it closes the open one. */
export function openTab(name?: string): void {
  if (name) byId('hud').dataset.tab = name;
  else delete byId('hud').dataset.tab;
  for (const tab of byId('tabs').querySelectorAll('button'))
    tab.ariaExpanded = `${tab.value === name}`;
}

export function startTabs(): () => void {
  for (const tab of byId('tabs').querySelectorAll('button'))
    onClick(tab, () => openTab(tab.ariaExpanded === 'true' ? undefined : tab.value));
  byId('world').addEventListener('pointerdown', () => openTab());
  openTab();

  // A trade or a puzzle that begins takes the place of the open tab.
  let wasBusy = false;
  return () => {
    const isBusy = !byId('trade').hidden || !byId('riddle').hidden;
    if (isBusy && !wasBusy) openTab();
    wasBusy = isBusy;
  };
}
