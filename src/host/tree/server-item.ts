import * as vscode from 'vscode';
import { oneLine } from '../../core/model/escape';
import { counted } from '../../core/model/wording';
import { isBlocked, isOpenToAgents } from '../../core/servers/access';
import type { Server } from '../../core/servers/server';
import { settings } from '../platform/settings';
import { icon, type TreeItemFields, tooltip } from '../ui/tree-item';

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

function stateOf({ session, lists: { catalog } }: Server): { text?: string; icon?: vscode.ThemeIcon } {
  const { blocked } = session.server;
  const failure = session.failure ?? catalog.resources.failure;
  const count = counted(catalog.resources.entries.length, 'resource');
  if (blocked?.reason === 'disabled')
    return { text: blocked.message, icon: icon('circle-slash', 'disabledForeground') };
  if (blocked) return { text: blocked.message, icon: icon('error', 'list.errorForeground') };
  if (failure?.needs === 'sign-in') return { text: 'sign-in needed', icon: icon('key', 'list.warningForeground') };
  if (failure) return { text: failure.message, icon: icon('error', 'list.errorForeground') };
  if (session.state === 'stopped') return { icon: icon('server') };
  if (session.state === 'idle') return { text: `idle · ${count}`, icon: icon('server') };
  if (session.state === 'connecting') return { text: 'connecting…', icon: icon('loading~spin') };
  if (catalog.isLoading && !catalog.isLoaded) return { text: `listing… ${count}`, icon: icon('loading~spin') };
  if (!catalog.isLoaded) return { text: 'connected' };
  const templates = catalog.templates.entries.length;
  const withoutResources = templates > 0 ? counted(templates, 'template') : 'no resources';
  if (catalog.findings.length === 0) return { text: catalog.resources.entries.length > 0 ? count : withoutResources };
  const text = catalog.resources.isComplete ? `${count}, some entries broken` : `${count}, partial`;
  return { text, icon: icon('warning', 'list.warningForeground') };
}

export function serverItem(server: Server, ownIcon: vscode.IconPath | undefined): TreeItemFields {
  const { session, lists } = server;
  const { name, source, summary, locations, blocked, scope } = session.server;
  const { info } = session;
  const state = stateOf(server);
  const access = settings.agentAccess;
  const isOpen = isOpenToAgents(session.server, access);
  const isKeptFromModels = isBlocked(session.server, access.blocked);
  const lines = [
    `${name} (${source})`,
    summary,
    info && session.mask(`${info.name ?? 'Unnamed'} ${info.version ?? ''}, protocol ${info.revision}`),
    ...locations.map(({ file, line }) => `${file}:${line + 1}`),
    isKeptFromModels && 'Its content is kept from models.',
    ...(state.text?.split('\n').slice(0, 20) ?? []),
  ];
  const flags = {
    server: true,
    [blocked ? 'blocked' : lists.catalog.resources.failure ? 'failed' : session.state]: true,
    sample: scope === 'sample',
    configured: locations.length > 0,
    needsSignIn: session.failure?.needs === 'sign-in',
    signedIn: session.isSignedIn,
    [isOpen ? 'agentsIn' : 'agentsOut']: !blocked && !isKeptFromModels,
  };
  return {
    label: oneLine(name),
    description: oneLine([source, state.text, isOpen && 'open to agents'].filter(Boolean).join(' · ')),
    tooltip: tooltip(...lines),
    iconPath: state.icon ?? ownIcon ?? icon('server', 'charts.green'),
    collapsibleState: blocked ? None : Collapsed,
    contextValue: Object.keys(flags)
      .filter((flag) => flags[flag])
      .join(' '),
  };
}
