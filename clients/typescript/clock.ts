// Which tick the server is at, judged from when its snapshots arrive.

/** How much of each arrival's error is believed, once settled. The rest is taken for jitter. */
const TRUST = 0.05;
/** An error beyond this is no jitter, but a stall or another server. */
const RESET_TICKS = 8;
const LATENCY_TRUST = 0.2;

export class TickClock {
  /** From sending an input to seeing it applied. 0 until one has been. */
  latencyMs = 0;
  private tickMs = Infinity;
  private offset = 0;
  private newest = -1;
  private arrivals = 0;

  constructor(readonly delayTicks: number) {}

  observe(tick: number, tickSeconds: number, nowMs: number): void {
    if (tick === this.newest) return;
    this.newest = tick;
    this.tickMs = tickSeconds * 1000;
    const error = tick - this.at(nowMs);
    if (Math.abs(error) > RESET_TICKS) this.arrivals = 0;
    this.offset += error * Math.max(TRUST, 1 / ++this.arrivals);
  }

  observeLatency(ms: number): void {
    this.latencyMs += (ms - this.latencyMs) * (this.latencyMs ? LATENCY_TRUST : 1);
  }

  /** The tick whose snapshot is arriving, with its fraction. */
  at(nowMs: number): number {
    return nowMs / this.tickMs + this.offset;
  }

  drawTick(nowMs: number): number {
    return this.at(nowMs) - this.delayTicks;
  }

  /** The inverse of `drawTick`. */
  timeOfDrawing(tick: number): number {
    return (tick + this.delayTicks - this.offset) * this.tickMs;
  }
}
