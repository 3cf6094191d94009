// What the desk's pages are made of.
import { element } from '../../element';
import { ask } from '../api';
import { type Cell, find, line } from '../parts';

export const ROLES = ['read', 'support', 'operate', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** A page, as its address and the key give it. */
export interface Visit {
  query: URLSearchParams;
  may: (role: Role) => boolean;
  /** Shows the page again, as things now are. */
  reload: () => Promise<void>;
}

type Query = Record<string, string | number | null | undefined>;

function encode(query: Query): string {
  return `${new URLSearchParams(Object.entries(query).flatMap(([key, value]) => (value ? [[key, `${value}`]] : [])))}`;
}

export function read<Answer>(route: string, query: Query = {}): Promise<Answer> {
  return ask<Answer>(`admin/${route}?${encode(query)}`);
}

export function addressOf(query: Query): string {
  return `#${encode(query)}`;
}

export function link(text: string, query: Query, className = ''): HTMLAnchorElement {
  return Object.assign(element('a', className, text), { href: addressOf(query) });
}

export function section(title: string, className: string, ...children: (Node | string)[]): HTMLElement {
  return element('section', className, element('h2', '', title), ...children);
}

export function table(heads: string[], rows: Cell[][], ifEmpty: string): HTMLElement {
  if (!rows.length) return element('p', 'empty', ifEmpty);
  return element('div', '', element('table', '', line('th', heads), ...rows.map((row) => line('td', row))));
}

export function facts(pairs: [string, Node | string][]): HTMLElement {
  return element('dl', '', ...pairs.flatMap(([term, value]) => [element('dt', '', term), element('dd', '', value)]));
}

export function when(time: string | null): Node | string {
  return time ? element('time', '', new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })) : '';
}

/** A value of the JSON routes, on one line. */
export function inWords(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return `${value}`;
  const nested = (item: unknown): string => (item && typeof item === 'object' ? `(${inWords(item)})` : inWords(item) || 'none');
  if (Array.isArray(value)) return value.map(nested).join(', ');
  return Object.entries(value).map(([key, item]) => `${key}: ${nested(item)}`).join(', ');
}

export function labelled(text: string, control: HTMLElement): HTMLElement {
  return element('label', '', text, control);
}

export function input(properties: Partial<HTMLInputElement> = {}): HTMLInputElement {
  return Object.assign(element('input'), { autocomplete: 'off', autocapitalize: 'off', spellcheck: false }, properties);
}

/** Each choice is a value and its text. */
export function select(choices: [string, string][]): HTMLSelectElement {
  return element('select', '', ...choices.map(([value, text]) => new Option(text, value)));
}

/** It cannot be sent twice at once, and a failure shows beside what was typed. */
export function form(action: string, className: string, controls: Node[], submit: () => Promise<void> | void): HTMLFormElement {
  const send = element('button', className, action);
  const problem = element('p', 'problem');
  problem.setAttribute('role', 'alert');
  const made = element('form', '', ...controls, send, problem);
  made.onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    problem.textContent = '';
    find('#notice').hidden = true;
    try {
      await submit();
    } catch (failure) {
      problem.textContent = (failure as Error).message;
    }
    send.disabled = false;
  };
  return made;
}
