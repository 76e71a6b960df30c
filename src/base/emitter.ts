export interface Disposable {
  dispose(): void;
}

/** The shape of `vscode.Event`, so that the host can pass one on as it is. */
export type Event<T> = (listener: (value: T) => void) => Disposable;

export class Emitter<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  readonly event: Event<T> = (listener) => {
    this.#listeners.add(listener);
    return { dispose: () => this.#listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.#listeners]) listener(value);
  }
}
