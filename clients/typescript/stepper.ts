// Ties a game's two functions to each connection's prediction, and to the inputs on their way.
import type { TickClock } from './clock';
import type { SeenEntity } from './entity';
import type { Inputs } from './inputs';
import type { Prediction, Step } from './prediction';
import type { Pose } from './track';

export class Stepper {
  corrections = 0;

  constructor(
    readonly type: string,
    readonly read: () => unknown,
    readonly step: Step,
    private readonly inputs: Inputs,
    private readonly clock: TickClock,
  ) {}

  /** What is wrong, if the server predicts something else or nothing. */
  findUnmet(prediction?: Prediction): string | undefined {
    const { type } = this;
    if (type === prediction?.input.root.name) return undefined;
    const remedy = `put 'predict: ${type}' in world.yaml`;
    return `this client predicts ${type}, but the server does not; ${remedy}`;
  }

  /** Returns the milliseconds until the next is due, unless `send` refuses one. */
  sendDue(prediction: Prediction, nowMs: number, send: () => boolean): number | undefined {
    while (prediction.isDue(nowMs, this.inputs.unapplied(prediction.input).length)) {
      if (!send()) return undefined;
    }
    return prediction.dueMs - nowMs;
  }

  reconcile(prediction: Prediction, own: Uint32Array, nowMs: number, avatar?: SeenEntity): void {
    const unapplied = this.inputs.unapplied(prediction.input);
    if (prediction.reconcile(own, this.step, unapplied, nowMs)) this.corrections++;
    if (avatar) avatar.foresee ??= (tick) => this.poseAt(prediction, tick);
  }

  private poseAt(prediction: Prediction, drawTick: number): Partial<Pose> {
    const { facing } = prediction;
    const position = prediction.positionAt(this.clock.timeOfDrawing(drawTick));
    return facing === undefined ? { ...position } : { ...position, facing };
  }
}
