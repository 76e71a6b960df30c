import { FORMATS } from './formats';
import { idOf, type Row } from './rows';

/** The bundled server, run by the editor's own executable so that it needs nothing installed. */
export function sampleRow(executable: string, script: string): Row {
  return {
    server: {
      key: 'sample',
      id: idOf('sample', 'bundled'),
      name: 'sample',
      scope: 'sample',
      source: 'Bundled',
      locations: [],
      summary: 'The sample server that comes with the extension',
    },
    entry: {
      format: { ...FORMATS.vscode, startsAtHome: true },
      inputs: {},
      definition: {
        transport: 'stdio',
        command: [executable],
        args: [[script]],
        env: { ELECTRON_RUN_AS_NODE: ['1'] },
        inherits: [],
        sandboxed: false,
      },
    },
  };
}
