export interface Choice {
  readonly value: string;
  readonly label: string;
}

export type FieldValue = string | number | boolean | readonly string[];

export type Field = {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly required: boolean;
} & (
  | {
      readonly type: 'string';
      readonly format?: 'email' | 'uri' | 'date' | 'date-time';
      readonly minLength?: number;
      readonly maxLength?: number;
      readonly default?: string;
    }
  | {
      readonly type: 'number';
      readonly integer: boolean;
      readonly minimum?: number;
      readonly maximum?: number;
      readonly default?: number;
    }
  | { readonly type: 'boolean'; readonly default?: boolean }
  | { readonly type: 'choice'; readonly choices: readonly Choice[]; readonly default?: string }
  | {
      readonly type: 'choices';
      readonly choices: readonly Choice[];
      readonly minItems?: number;
      readonly maxItems?: number;
      readonly default?: readonly string[];
    }
);

/** What is asked of the user in the middle of a read. */
export type Question =
  | { readonly mode: 'form'; readonly message: string; readonly fields: readonly Field[] }
  /** `url` is as the server sent it: any scheme. */
  | { readonly mode: 'url'; readonly message: string; readonly url: string }
  /** Not the server's question but ours: whether a tool without hints may run. `message` is its description. */
  | { readonly mode: 'run'; readonly message: string; readonly tool: string; readonly call: string };

export type Answer =
  | { readonly action: 'accept'; readonly content?: Readonly<Record<string, FieldValue>> }
  | { readonly action: 'decline' | 'cancel' };

export type Ask = (question: Question, signal: AbortSignal) => Promise<Answer>;
