// The heroes that this browser has played. A guest's credential is the only way back to its hero,
// so it is kept in localStorage, which outlasts the tab.
const PREFIX = 'realm credential of ';

export function savedNames(): string[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => key.slice(PREFIX.length)).sort();
}

/** A tab that has been open since the first release has it in sessionStorage. */
export function savedCredential(name: string): string | undefined {
  return localStorage.getItem(PREFIX + name) ?? sessionStorage.getItem(PREFIX + name) ?? undefined;
}

export function saveCredential(name: string, credential: string): void {
  localStorage.setItem(PREFIX + name, credential);
}
