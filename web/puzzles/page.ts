// What both pages do with their documents.
import type { Direction } from './rules';

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function enable(id: string, isEnabled: boolean): void {
  byId<HTMLButtonElement>(id).disabled = !isEnabled;
}

/** Marks the one button of a group that has this value. */
export function press(group: string, value: string): void {
  for (const button of byId(group).querySelectorAll('button')) button.ariaPressed = String(button.value === value);
}

export function onChoice(group: string, choose: (value: string) => void): void {
  for (const button of byId(group).querySelectorAll('button')) button.onclick = () => choose(button.value);
}

/** Takes a secret out of the address, so that it is neither bookmarked nor shared. */
export function takeFromAddress(name: string): string | null {
  const parts = new URLSearchParams(location.hash.slice(1));
  const value = parts.get(name);
  parts.delete(name);
  if (value) history.replaceState(null, '', `${location.pathname}${location.search}#${parts}`.replace(/#$/, ''));
  return value;
}

export const arrowKeys: Partial<Record<string, Direction>> = {
  ArrowUp: 'up',
  ArrowDown: 'down',
  ArrowLeft: 'left',
  ArrowRight: 'right',
};

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
