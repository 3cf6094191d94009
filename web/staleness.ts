// Tells a page when its news has stopped coming. A server that is paused or cut off closes nothing
// and refuses nothing, so only the time since its last word shows it.

const STALE_MS = 3000;
const LOOK_MS = 250;

/** Gives the function to call at each piece of news. `onStale` is called again and again meanwhile. */
export function watchForStaleness(onStale: (seconds: number) => void): () => void {
  let heardMs = performance.now();
  setInterval(() => {
    const ageMs = performance.now() - heardMs;
    if (ageMs >= STALE_MS) onStale(Math.round(ageMs / 1000));
  }, LOOK_MS);
  return () => (heardMs = performance.now());
}
