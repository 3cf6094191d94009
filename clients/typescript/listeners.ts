// Callbacks by topic. They run only after a payload is applied whole, so they see one moment.

type Listener = (value: never) => void;

export class Listeners {
  private readonly byTopic = new Map<string, Set<Listener>>();
  private due: [topic: string, value: unknown][] = [];

  /** Returns a function that removes it. */
  add(topic: string, listener: Listener): () => void {
    const listeners = this.byTopic.get(topic) ?? new Set();
    this.byTopic.set(topic, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  post(topic: string, value?: unknown): void {
    if (this.byTopic.has(topic)) this.due.push([topic, value]);
  }

  /** One that throws is reported as uncaught, and does not stop the others. */
  flush(): void {
    for (const [topic, value] of this.due.splice(0)) {
      for (const listener of this.byTopic.get(topic) ?? []) {
        try {
          listener(value as never);
        } catch (error) {
          queueMicrotask(() => {
            throw error;
          });
        }
      }
    }
  }
}
