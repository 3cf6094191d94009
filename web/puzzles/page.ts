// What both pages do with their documents.
import { element } from '../element';
import type { Direction } from './rules';

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function button(label: string, act: () => unknown, description?: string): HTMLButtonElement {
  const made = element('button', '', label);
  made.onclick = act;
  if (description) made.ariaLabel = description;
  return made;
}

/** The Play page's whole address, with these parameters. */
export const playAddress = (wish: Record<string, string>): string => `${location.origin}/puzzles/play?${new URLSearchParams(wish)}`;

export function playLink(label: string, wish: Record<string, string>, className = ''): HTMLAnchorElement {
  return Object.assign(element('a', className, label), { href: playAddress(wish) });
}

export function enable(id: string, isEnabled: boolean): void {
  byId<HTMLButtonElement>(id).disabled = !isEnabled;
}

/** Marks the one button of a group that has this value. */
export function press(group: string, value: string): void {
  for (const each of byId(group).querySelectorAll('button')) each.ariaPressed = String(each.value === value);
}

export function onChoice(group: string, choose: (value: string) => void): void {
  for (const each of byId(group).querySelectorAll('button')) each.onclick = () => choose(each.value);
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
