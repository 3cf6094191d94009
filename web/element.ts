/** A new element. Strings among its children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function keyOf(node: Node, index: number): string {
  const key = node instanceof HTMLElement ? node.dataset.key : undefined;
  return `${node.nodeName} ${key ?? `#${index}`}`;
}

function update(shown: Node, fresh: Node): void {
  if (shown instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    shown.onclick = fresh.onclick;
    updateChildren(shown, ...fresh.childNodes);
  } else if (shown.nodeValue !== fresh.nodeValue) {
    shown.nodeValue = fresh.nodeValue;
  }
}

/** Names an element for `updateChildren`. The key must be unique among its siblings. */
export function keyed<Made extends HTMLElement>(key: string | number | bigint, made: Made): Made {
  made.dataset.key = `${key}`;
  return made;
}

/**
 * As `replaceChildren`, but changes in place what is already shown. So the focus, a selection and a
 * click that has begun all outlast a refresh. Children are matched by key, or else by position.
 */
export function updateChildren(parent: HTMLElement, ...children: (Node | string)[]): void {
  const fresh = children.map((child) => (typeof child === 'string' ? new Text(child) : child));
  const shown = new Map([...parent.childNodes].map((node, index) => [keyOf(node, index), node]));
  const wanted = new Set(fresh.map(keyOf));
  for (const [key, node] of shown) if (!wanted.has(key)) node.remove();
  fresh.forEach((node, index) => {
    const kept = shown.get(keyOf(node, index));
    if (kept) update(kept, node);
    const place = parent.childNodes[index] ?? null;
    if (place !== kept) parent.insertBefore(kept ?? node, place);
  });
}
