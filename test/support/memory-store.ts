import type { Area, Store } from '../../src/base/store';

export class MemoryStore implements Store {
  readonly held: Record<Area, Record<string, unknown>>;
  readonly newer: string[] = [];
  nextReadFailure: Error | undefined;

  constructor(held: Partial<MemoryStore['held']> = {}) {
    this.held = { workspace: {}, global: {}, secret: {}, ...structuredClone(held) };
  }

  async get(area: Area, key: string) {
    const failure = this.nextReadFailure;
    this.nextReadFailure = undefined;
    if (failure) throw failure;
    return this.held[area][key];
  }

  async set(area: Area, key: string, value: unknown) {
    if (value === undefined) delete this.held[area][key];
    else this.held[area][key] = JSON.parse(JSON.stringify(value));
  }

  onNewerFormat(key: string) {
    this.newer.push(key);
  }
}
