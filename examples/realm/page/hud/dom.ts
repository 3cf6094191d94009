// Building the panels. What players write only ever becomes text nodes.

export function byId<Element extends HTMLElement = HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** The button gives up the focus, so that keys go on playing the game. */
export function onClick(button: HTMLElement, act: () => void): void {
  button.addEventListener('click', () => {
    button.blur();
    act();
  });
}

export function isTouchScreen(): boolean {
  return matchMedia('(pointer: coarse)').matches;
}

/** A browser makes no click of a tap while another finger is down, as one is on a stick. */
export function allowTapsWhileWalking(): void {
  const tap = (event: TouchEvent): void => {
    const button = (event.target as Element).closest('button');
    if (!button || event.touches.length === 0 || !event.cancelable) return;
    event.preventDefault();
    button.click();
  };
  addEventListener('touchend', tap, { passive: false });
}

const shown = new WeakMap<HTMLElement, string>();

/** Rebuilds only when `content` has changed, so that a button is not replaced under a click. */
export function fill<Content>(
  id: string,
  content: Content,
  build: (content: Content) => Node[],
): void {
  const summary = JSON.stringify(content, (_, part) =>
    typeof part === 'bigint' ? `${part}` : part,
  );
  if (shown.get(byId(id)) === summary) return;
  shown.set(byId(id), summary);
  byId(id).replaceChildren(...build(content));
}

export function setHealth(bar: HTMLElement, health: number): HTMLElement {
  bar.style.width = `${health}%`;
  bar.className = health < 35 ? 'low' : '';
  return bar;
}

/** The SDK's reasons are clauses. An operator's may end in a full stop already. */
export function sentence(clause: string): string {
  return clause.replace(/^./, (first) => first.toUpperCase()).replace(/[^.!?]$/, '$&.');
}
