import { join } from 'node:path';
import { Inspector } from './content/inspector';
import { FollowedPins } from './servers/followed-pins';
import { LIMITS } from './base/limits';
import { Registry } from './servers/registry';
import type { ServerPorts } from './servers/session';
import { Bookmarks } from './servers/bookmarks';
import { UriSecrets } from './servers/stored-ref';
import { Trace } from './servers/trace/trace';
import { IndexClient } from './search/passages/index-client';
import { JobRunner } from './base/job-runner';
import { AgentAccess } from './agents/agent-access';
import type { Explain } from './agents/failure-text';
import { invitedServers, type Opening } from './agents/openings';
import { Settings } from './config/settings';
import { Comparisons } from './compare/comparisons';
import { Configuration } from './servers/configuration';
import { Delivery } from './delivery/deliver';
import { Gatherer, type ReadingParts } from './delivery/gather';
import { AttachmentHistory } from './delivery/history';
import { SourceMarks } from './delivery/source-marks';
import { Passages } from './search/passages/passage-search';
import { SearchPlaces } from './search/passages/search-places';
import type { Log, Platform } from './servers/platform';
import { RememberedLists } from './servers/catalog/remembered-lists';
import { workspaceFoldersOf } from './servers/workspace/workspace';
import { SetLibrary } from './sets/set-library';
import { SetReader } from './sets/set-reader';

/** The parts that the editor and the command line share. A feature names the members that it needs, with `Pick`. */
export interface App extends ReadingParts {
  readonly settings: Settings;
  readonly configuration: Configuration;
  readonly followedPins: FollowedPins;
  readonly rememberedLists: RememberedLists;
  readonly bookmarks: Bookmarks;
  readonly delivery: Delivery;
  readonly history: AttachmentHistory;
  readonly comparisons: Comparisons;
  readonly passages: Passages;
  readonly places: SearchPlaces;
  /** For chat's agents. */
  readonly agents: AgentAccess;
  /** For an agent outside the editor, which leaves no snapshots. */
  accessTo(openings: () => Promise<readonly Opening[]>, explain: Explain): AgentAccess;
  readonly sets: SetLibrary;
  readonly setReader: SetReader;
  readonly trace: Trace;
  readonly log: Log;
  /** Resolves when every server has ended. */
  dispose(): Promise<void>;
}

/** The one place where things are built. It reads no configuration and starts no server. */
export function createApp(platform: Platform): App {
  const { store, log, paths } = platform;
  const settings = new Settings(platform.settings);
  const configuration = new Configuration(platform);
  const trace = new Trace((line) => log.trace(line));
  const ports: ServerPorts = {
    ...platform,
    launcher: configuration.launcher,
    settings,
    trace,
    openWorkspace: async () => {
      const { WorkspaceConnection } = await import('./servers/workspace/workspace-connection');
      return new WorkspaceConnection(platform, () => settings.requestLimits.maxResponseBytes);
    },
  };
  const registry = new Registry(
    ports,
    () => configuration.servers(),
    () => workspaceFoldersOf(platform).length > 0,
  );
  const rememberedLists = new RememberedLists(platform, registry, configuration.launcher);
  const runner = new JobRunner(join(paths.bundles, 'worker.js'));
  const tools = { inspector: new Inspector(runner.run), runJob: runner.run };
  const uriSecrets = new UriSecrets(store, log.error);
  const bookmarks = new Bookmarks(store, uriSecrets, (key) => registry.get(key)?.key ?? key);
  const followedPins = new FollowedPins(registry, bookmarks, uriSecrets, log.error);
  const gatherer = new Gatherer(tools);
  const delivery = new Delivery(registry, settings, gatherer);
  const history = new AttachmentHistory(platform, { registry, uriSecrets });
  const shared = { ...tools, settings, registry, bookmarks, uriSecrets, gatherer, history };
  const index = new IndexClient(join(paths.bundles, 'passage-index.js'), LIMITS.passageIndexBytes);
  const passages = new Passages(index, gatherer, runner.run, log.error);
  const sets = new SetLibrary(platform, registry);
  const setReader = new SetReader(platform, { ...shared, library: sets, launcher: configuration.launcher });

  new SourceMarks(history.list, shared).start(log.error);
  bookmarks.migrateWatches().catch(log.error);
  configuration.onDidRead((servers) => registry.update(servers));
  configuration.launcher.onDidChangeLaunch((key) => void registry.get(key)?.session.forget());
  registry.onResourceEvent(({ type, ref }) => {
    if (type !== 'announced') bookmarks.noteRead(ref, type === 'read').catch(log.error);
  });
  registry.onDidReplaceCache(({ key }) => void bookmarks.forget(key).catch(log.error));

  return {
    ...shared,
    configuration,
    followedPins,
    rememberedLists,
    delivery,
    comparisons: new Comparisons(shared),
    sets,
    setReader,
    places: new SearchPlaces(store, { registry, settings, sets, setReader }),
    passages,
    agents: new AgentAccess({ settings, delivery, history, passages }, () => invitedServers(registry, settings)),
    accessTo: (openings, explain) => new AgentAccess({ settings, delivery, passages, explain }, openings),
    trace,
    log,
    async dispose() {
      for (const part of [followedPins, sets, history, runner, index]) part.dispose();
      await Promise.all([rememberedLists.flush(), registry.dispose()]);
      configuration.dispose();
    },
  };
}
