import * as vscode from 'vscode';
import { ageOf } from '../servers/catalog/list-record';
import { oneLine } from '../base/escape';
import { counted, someOf } from '../base/wording';
import { isBlocked, isOpenToAgents } from '../servers/access';
import { causeOf } from '../servers/failure-summary';
import { failureOf } from '../servers/server-failure';
import type { Server } from '../servers/server';
import { settings } from '../editor/platform/settings';
import { withRemedy } from '../editor/remedy';
import { icon, type TreeItemFields, tooltip } from '../editor/tree-item';

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

interface State {
  readonly text?: string;
  readonly icon?: vscode.ThemeIcon;
  /** All that is to be said of what is wrong. The row then has no room for its source. */
  readonly trouble?: string;
}

export function offersText(offers: readonly string[]): string {
  return offers.length > 0 ? `only ${offers.join(' and ')}` : 'no resources';
}

function stateOf(server: Server, offers: readonly string[] | undefined): State {
  const { session } = server;
  const { catalog } = server.lists;
  const { unusable } = session.server;
  const failure = failureOf(server);
  const count = counted(catalog.resources.entries.length, 'resource');
  const error = icon('error', 'list.errorForeground');
  const spinner = icon('loading~spin');
  if (unusable) {
    const shown = unusable.reason === 'disabled' ? icon('circle-slash', 'disabledForeground') : error;
    return { text: unusable.message, trouble: unusable.message, icon: shown };
  }
  if (failure?.needs === 'sign-in') {
    return { text: 'sign-in needed', trouble: failure.message, icon: icon('key', 'list.warningForeground') };
  }
  if (failure) {
    const trouble = session.mask(withRemedy(failure));
    return { text: causeOf(trouble), trouble, icon: error };
  }
  if (session.state === 'connecting') {
    return { text: session.startOutput ?? 'connecting…', trouble: session.startOutput, icon: spinner };
  }
  if (catalog.isLoading && (!catalog.isLoaded || catalog.resources.failure)) {
    return { text: `listing… ${count}`, icon: spinner };
  }
  if (offers) return { text: offersText(offers), icon: session.connection ? undefined : icon('server') };
  if (session.state === 'stopped')
    return { text: catalog.remembered && ageOf(catalog.remembered), icon: icon('server') };
  if (session.state === 'idle') return { text: `idle · ${count}`, icon: icon('server') };
  if (!catalog.isLoaded) return { text: 'connected' };
  const templates = catalog.templates.entries.length;
  const withoutResources = templates > 0 ? counted(templates, 'template') : 'no resources';
  if (catalog.findings.length === 0) return { text: catalog.resources.entries.length > 0 ? count : withoutResources };
  const text = catalog.resources.isComplete ? `${count}, some entries broken` : `${count}, partial`;
  return { text, icon: icon('warning', 'list.warningForeground') };
}

export function serverItem(
  server: Server,
  ownIcon: vscode.IconPath | undefined,
  offers: readonly string[] | undefined,
): TreeItemFields {
  const { session } = server;
  const { name, source, summary, locations, unusable, scope, hasInputs, unsetVariables = [] } = session.server;
  const { info } = session;
  const state = stateOf(server, offers);
  const unset = unsetVariables.length > 0 && `${someOf(unsetVariables)} not set`;
  const { gained, lost = [] } = server.cache.listChanges ?? {};
  const changes = [gained?.size && `${gained.size} new`, lost.length && `${lost.length} gone`]
    .filter(Boolean)
    .join(', ');
  const access = settings.agentAccess;
  const isOpen = isOpenToAgents(session.server, access);
  const isKeptFromModels = isBlocked(session.server, access.blocked);
  const lines = [
    `${name} (${source})`,
    summary,
    info && session.mask(`${info.name ?? 'Unnamed'} ${info.version ?? ''}, protocol ${info.revision}`),
    ...locations.map(({ file, line }) => `${file}:${line + 1}`),
    isKeptFromModels && 'Its content is kept from models.',
    unset && `${unset} in the editor's environment.`,
    ...((state.trouble ?? state.text)?.split('\n').slice(0, 20) ?? []),
  ];
  const flags: Record<string, boolean | undefined> = {
    server: true,
    unusable: unusable !== undefined,
    [failureOf(server) ? 'failed' : session.state]: !unusable,
    hasInputs,
    sample: scope === 'sample',
    configured: locations.length > 0,
    needsSignIn: session.failure?.needs === 'sign-in',
    signedIn: session.isSignedIn,
    [isOpen ? 'agentsIn' : 'agentsOut']: !unusable && !isKeptFromModels,
  };
  return {
    label: oneLine(name),
    description: oneLine(
      [
        unset,
        (!state.trouble || unusable?.reason === 'broken-file') && source,
        state.text,
        changes,
        isOpen && 'open to agents',
      ]
        .filter(Boolean)
        .join(' · '),
    ),
    tooltip: tooltip(...lines),
    iconPath: state.icon ?? ownIcon ?? icon('server', 'charts.green'),
    collapsibleState: unusable ? None : Collapsed,
    contextValue: Object.keys(flags)
      .filter((flag) => flags[flag])
      .join(' '),
  };
}
