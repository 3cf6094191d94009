// A patch: some words of an array, and their values.
import { check, type Reader } from './reader';
import { MAX_WORDS } from './schema';
import type { Writer } from './writer';

const MORE = 1;
const RAW = 2;

/** Sets words from index `first` on. With no `words`, only reads past the patch. */
export function readPatch(input: Reader, words?: Uint32Array, first = 0): void {
  let head = input.count();
  if (head === 0) return;
  for (let index = first - 1; ; head = input.count()) {
    index += head >>> 2;
    const value = head & RAW ? input.u32() : input.count();
    check(head >= 4 && index < (words?.length ?? first + MAX_WORDS));
    if (words) words[index] = value;
    if (!(head & MORE)) return;
  }
}

/** Writes the patch that turns all zeroes into these words. */
export function writePatch(output: Writer, words: Uint32Array): void {
  const set = [...words.keys()].filter((index) => words[index] !== 0);
  if (set.length === 0) output.u8(0);
  set.forEach((index, place) => {
    const raw = words[index] >= 1 << 21;
    const step = index - (place ? set[place - 1] : -1);
    output.varint((step << 2) | (raw ? RAW : 0) | (place + 1 < set.length ? MORE : 0));
    if (raw) output.u32(words[index]);
    else output.varint(words[index]);
  });
}
