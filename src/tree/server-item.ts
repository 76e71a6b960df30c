import * as vscode from 'vscode';
import { ageOf } from '../servers/catalog/list-record';
import { oneLine } from '../base/escape';
import { counted, someOf } from '../base/wording';
import { isBlocked, isOpenToAgents } from '../servers/access';
import { causeOf } from '../servers/failure-summary';
import type { Server } from '../servers/server';
import { isLookup } from '../tools/lookup-uri';
import { settings } from '../editor/platform/settings';
import { withRemedy } from '../editor/remedy';
import { contextWords, described, icon, tooltip } from '../editor/tree-item';
import type { RowFields } from './tree-row';

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

interface State {
  readonly text?: string;
  readonly icon?: vscode.ThemeIcon;
  /** All that is to be said of what is wrong. */
  readonly trouble?: string;
}

/** What there is to read where there are no resources. */
function otherContent({ lists }: Server): string {
  const { templates } = lists.catalog.shown;
  const lookups = templates.filter(({ uriTemplate }) => isLookup(uriTemplate)).length;
  const counts = [
    templates.length > lookups && counted(templates.length - lookups, 'template'),
    lookups > 0 && counted(lookups, 'lookup'),
  ];
  return counts.filter(Boolean).join(', ') || 'nothing to read';
}

function stateOf(server: Server): State {
  const { session } = server;
  const { catalog } = server.lists;
  const { unusable } = session.server;
  const { failure } = server;
  const count = server.lists.hasNoResources
    ? otherContent(server)
    : counted(catalog.resources.entries.length, 'resource');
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
    return { text: catalog.resources.entries.length > 0 ? `listing… ${count}` : 'listing…', icon: spinner };
  }
  if (session.state === 'stopped')
    return { text: catalog.remembered && ageOf(catalog.remembered), icon: icon('server') };
  if (session.state === 'idle') return { text: `idle · ${count}`, icon: icon('server') };
  if (!catalog.isLoaded) return { text: 'connected' };
  if (catalog.findings.length === 0) return { text: count };
  const text = catalog.resources.isComplete ? `${count}, some entries broken` : `${count}, partial`;
  return { text, icon: icon('warning', 'list.warningForeground') };
}

export function serverItem(server: Server, ownIcon: vscode.IconPath | undefined, hasNamesake: boolean): RowFields {
  const { session } = server;
  const { name, source, summary, locations, unusable, scope, inputIds = [], unsetVariables = [] } = session.server;
  const { info } = session;
  const state = stateOf(server);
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
  const condition = server.failure ? 'failed' : session.state;
  const showsSource = hasNamesake || unusable?.reason === 'broken-file';
  return {
    label: oneLine(name),
    description: described(unset, showsSource && source, state.text, changes, isOpen && 'open to agents'),
    tooltip: tooltip(...lines),
    iconPath: state.icon ?? ownIcon ?? icon('server', 'charts.green'),
    collapsibleState: unusable ? None : Collapsed,
    click: unusable && locations.length > 0 ? 'openConfiguration' : undefined,
    contextValue: contextWords(
      'server',
      unusable ? 'unusable' : condition,
      inputIds.length > 0 && 'hasInputs',
      scope === 'sample' && 'sample',
      locations.length > 0 && 'configured',
      session.failure?.needs === 'sign-in' && 'needsSignIn',
      session.isSignedIn && 'signedIn',
      !unusable && !isKeptFromModels && (isOpen ? 'agentsIn' : 'agentsOut'),
    ),
  };
}
