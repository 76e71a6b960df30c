import { parseEntry } from './entry';
import { FORMATS } from './formats';
import { idOf, type ServerConfig } from './server-configs';

/** The bundled server, run by the editor's own executable so that it needs nothing installed. */
export function sampleConfig(executable: string, script: string): ServerConfig {
  // This format has no variables, and starts a server in the home folder.
  const context = { format: FORMATS.claudeDesktop, platform: process.platform, inputs: [] };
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
    entry: parseEntry({ command: executable, args: [script], env: { ELECTRON_RUN_AS_NODE: '1' } }, context),
  };
}
