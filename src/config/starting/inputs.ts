import * as z from 'zod';
import { cancelled, Failure, messageOf } from '../../base/failure';
import { type ConfiguredServer, originOf } from '../../base/configured-server';
import { referencesIn } from '../definition';
import { digestOf } from '../../base/json-digest';
import { meaningOf } from '../server-configs';
import { StoredValue } from '../../base/store';
import type { Asking, LaunchHost, PromptQueue } from './launch-host';
import type { StartableConfig } from './resolution';
import type { Answers } from './variables';

const savedAnswers = z.object({
  data: z.object({ definition: z.string(), answers: z.record(z.string(), z.string()) }),
});
type SavedAnswers = z.output<typeof savedAnswers>;

/** Gets the values of `${input:…}` and `${command:…}`. An answer serves one definition of one server, and no other. */
export class Inputs {
  /** By server id. A command may show a question, so a start that must not ask reuses its last result. */
  readonly #lastStart = new Map<string, Answers>();

  constructor(
    private readonly host: LaunchHost,
    private readonly promptQueue: PromptQueue,
  ) {}

  async collect(config: StartableConfig, { interactive, signal }: Asking): Promise<Answers> {
    const { server, entry } = config;
    const open = referencesIn(entry.definition).filter(({ kind }) => kind === 'input' || kind === 'command');
    if (open.length === 0) return {};
    const saved = await this.#savedFor(config);
    const known = interactive ? saved : { ...this.#lastStart.get(server.id), ...saved };
    if (open.every(({ written }) => written in known)) return known;
    if (!interactive) {
      throw new Failure('denied', 'This server needs a value from you.', { needs: 'input' });
    }
    return this.promptQueue.take(signal, async () => {
      const answers = { ...(await this.#savedFor(config)) };
      for (const { kind, name, written } of open) {
        if (signal.aborted) throw cancelled();
        answers[written] ??= await (kind === 'command' ? this.#run(name) : this.#ask(config, name, written, signal));
      }
      this.#lastStart.set(server.id, answers);
      return answers;
    });
  }

  async save(config: StartableConfig, added: Answers): Promise<void> {
    const answers = { ...(await this.#savedFor(config)), ...added };
    await this.#store(config.server).write({ data: { definition: digestOf(meaningOf(config.entry)), answers } });
  }

  async reset(server: ConfiguredServer): Promise<void> {
    this.#lastStart.delete(server.id);
    await this.#store(server).clear();
  }

  async #ask(config: StartableConfig, id: string, written: string, signal: AbortSignal): Promise<string> {
    const { server, entry } = config;
    const input = entry.inputs[id];
    if (input?.type === 'command') return this.#run(input.command, input.args);
    const answer = input && (await this.host.askInput({ server, id, input }, signal));
    if (answer === undefined) throw cancelled('The server needs a value that was not given.');
    await this.save(config, { [written]: answer });
    return answer;
  }

  async #run(command: string, argsJson?: string): Promise<string> {
    const args: unknown[] = argsJson === undefined ? [] : [JSON.parse(argsJson)];
    const result = await this.host.runCommand(command, args).catch((error: unknown) => {
      throw new Failure('unavailable', `The command "${command}", which this server uses, failed: ${messageOf(error)}`);
    });
    if (typeof result === 'string') return result;
    if (result === undefined || result === null) throw cancelled(`The command "${command}" gave no value.`);
    throw new Failure('unavailable', `The command "${command}" must return text for this server to use it.`);
  }

  async #savedFor({ server, entry }: StartableConfig): Promise<Answers> {
    const saved = (await this.#store(server).read())?.data;
    return saved?.definition === digestOf(meaningOf(entry)) ? saved.answers : {};
  }

  /** One secret for each file and name, so that the answers to an edited definition replace the old ones. */
  #store(server: ConfiguredServer): StoredValue<SavedAnswers> {
    const { file, key } = originOf(server);
    const name = `config.inputs.${digestOf([file, key])}`;
    return StoredValue.at(this.host.store, { area: 'secret', key: name, schema: savedAnswers });
  }
}
