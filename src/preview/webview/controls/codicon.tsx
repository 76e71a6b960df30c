import arrowDown from '@vscode/codicons/src/icons/arrow-down.svg';
import arrowLeft from '@vscode/codicons/src/icons/arrow-left.svg';
import arrowRight from '@vscode/codicons/src/icons/arrow-right.svg';
import arrowUp from '@vscode/codicons/src/icons/arrow-up.svg';
import attach from '@vscode/codicons/src/icons/attach.svg';
import caseSensitive from '@vscode/codicons/src/icons/case-sensitive.svg';
import chevronDown from '@vscode/codicons/src/icons/chevron-down.svg';
import chevronRight from '@vscode/codicons/src/icons/chevron-right.svg';
import circleFilled from '@vscode/codicons/src/icons/circle-filled.svg';
import close from '@vscode/codicons/src/icons/close.svg';
import collapseAll from '@vscode/codicons/src/icons/collapse-all.svg';
import debugPause from '@vscode/codicons/src/icons/debug-pause.svg';
import ellipsis from '@vscode/codicons/src/icons/ellipsis.svg';
import error from '@vscode/codicons/src/icons/error.svg';
import expandAll from '@vscode/codicons/src/icons/expand-all.svg';
import file from '@vscode/codicons/src/icons/file.svg';
import folder from '@vscode/codicons/src/icons/folder.svg';
import goToFile from '@vscode/codicons/src/icons/go-to-file.svg';
import history from '@vscode/codicons/src/icons/history.svg';
import info from '@vscode/codicons/src/icons/info.svg';
import loading from '@vscode/codicons/src/icons/loading.svg';
import refresh from '@vscode/codicons/src/icons/refresh.svg';
import regex from '@vscode/codicons/src/icons/regex.svg';
import screenNormal from '@vscode/codicons/src/icons/screen-normal.svg';
import search from '@vscode/codicons/src/icons/search.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import wordWrap from '@vscode/codicons/src/icons/word-wrap.svg';
import zoomIn from '@vscode/codicons/src/icons/zoom-in.svg';
import zoomOut from '@vscode/codicons/src/icons/zoom-out.svg';
import type { JSX } from 'preact';

// Inline, because the icon font would be one more request and several times the size of the page.
const ICONS = {
  arrowDown,
  arrowLeft,
  arrowRight,
  arrowUp,
  attach,
  caseSensitive,
  chevronDown,
  chevronRight,
  circleFilled,
  close,
  collapseAll,
  debugPause,
  ellipsis,
  error,
  expandAll,
  file,
  folder,
  goToFile,
  history,
  info,
  loading,
  refresh,
  regex,
  screenNormal,
  search,
  warning,
  wordWrap,
  zoomIn,
  zoomOut,
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return <span class={`icon icon-${name}`} aria-hidden="true" dangerouslySetInnerHTML={{ __html: ICONS[name] }} />;
}
