import * as vscode from 'vscode';
import { Drafter } from '../core/attach/draft';
import { Inspector } from '../core/content/inspector';
import type { RunJob } from '../core/model/jobs';
import { BodyCache } from '../core/reading/body-cache';
import type { SessionPorts } from '../core/servers/ports';
import { Registry } from '../core/servers/registry';
import { Bookmarks } from '../core/storage/bookmarks';
import { UriSecrets } from '../core/storage/stored-ref';
import { Trace } from '../core/trace/trace';
import { JobRunner } from '../worker/runner';
import { Configuration } from './config/configuration';
import { Logs } from './platform/logs';
import { openInBrowser } from './platform/browser';
import { idleMs, requestLimits } from './platform/settings';
import { slotsOf } from './slots';

/** What the features share. None of it has a face. */
export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly configuration: Configuration;
  readonly registry: Registry;
  readonly memory: BodyCache;
  readonly runJob: RunJob;
  readonly inspector: Inspector;
  readonly drafter: Drafter;
  readonly bookmarks: Bookmarks;
  readonly uriSecrets: UriSecrets;
  readonly trace: Trace;
  readonly logs: Logs;
}

export function createServices(context: vscode.ExtensionContext): Services {
  const configuration = new Configuration(context);
  const runner = new JobRunner(context.asAbsolutePath('dist/worker.js'));
  const [logs, trace, memory] = [new Logs(), new Trace(), new BodyCache()];
  const inspector = new Inspector(runner.run);
  const bookmarks = new Bookmarks(context.workspaceState);
  const ports: SessionPorts = {
    launcher: configuration,
    connect: async (launch, options) => (await import('../mcp/index')).connect(launch, options),
    browser: {
      reachable: async (url) => (await vscode.env.asExternalUri(vscode.Uri.parse(url))).toString(true),
      open: openInBrowser,
    },
    trace,
    limits: requestLimits,
    idleMs,
    log: (server, line) => logs.of(server).info(line),
    slots: (server, fingerprint) => slotsOf(context, server, fingerprint),
  };
  const registry = new Registry(() => configuration.servers(), ports, memory);
  context.subscriptions.push(
    trace.onDidRecord((line) => logs.trace.info(line)),
    configuration.onDidChange(() => void registry.reload()),
    configuration.onDidChangeLaunch((key) => void registry.get(key)?.session.forget()),
    registry.onDidForget(({ key }) => void bookmarks.forget(key).catch(() => undefined)),
    configuration,
    runner,
    logs,
  );
  return {
    context,
    configuration,
    registry,
    memory,
    runJob: runner.run,
    inspector,
    drafter: new Drafter(inspector, runner.run),
    bookmarks,
    uriSecrets: new UriSecrets(context.secrets),
    trace,
    logs,
  };
}
