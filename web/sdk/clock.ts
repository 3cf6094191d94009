// Which tick the server is at, judged from when its snapshots arrive.

/** How much of each arrival's error is believed. The rest is taken for jitter. */
const TRUST = 0.05;
/** An error beyond this is no jitter, but a stall or another server. */
const RESET_TICKS = 8;

export class TickClock {
  private tickMs = Infinity;
  private offset = 0;
  private newest = -1;

  observe(tick: number, tickSeconds: number, nowMs: number): void {
    if (tick === this.newest) return;
    this.newest = tick;
    this.tickMs = tickSeconds * 1000;
    const error = tick - this.at(nowMs);
    this.offset += Math.abs(error) > RESET_TICKS ? error : error * TRUST;
  }

  /** With its fraction. */
  at(nowMs: number): number {
    return nowMs / this.tickMs + this.offset;
  }
}
