import { once } from 'node:events';
import { request } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import type { ResourceBrowserApi } from '../../../api';

type Reply = { value?: unknown; error?: { message: string; kind?: string } };

/** The tests' end of ../driver, the extension that acts for them inside the editor. */
export class Driver {
  readonly socketPath: string;

  constructor(folder: string) {
    this.socketPath = path.join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 'driver.sock');
  }

  readonly api: ResourceBrowserApi = {
    servers: () => this.call('api', 'servers'),
    list: (...args) => this.call('api', 'list', ...args),
    passages: (...args) => this.call('api', 'passages', ...args),
    read: (...args) => this.call('api', 'read', ...args),
  };

  /** The promise may be awaited later, once the test has answered what the call asks of the user. */
  call<T>(action: string, ...args: unknown[]): Promise<T> {
    const result = this.#send([action, ...args]) as Promise<T>;
    result.catch(() => undefined);
    return result;
  }

  async #send(message: unknown[]) {
    const outgoing = request({ socketPath: this.socketPath, method: 'POST', agent: false });
    const [response] = await once(outgoing.end(JSON.stringify(message)), 'response');
    const { value, error } = (await json(response)) as Reply;
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  }
}
