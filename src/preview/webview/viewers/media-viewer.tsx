import type { JSX } from 'preact';
import { Progress } from '../controls/elements';
import { useBlobUrl, type ViewerProps } from './viewer';

export function MediaViewer(viewer: ViewerProps): JSX.Element {
  const url = useBlobUrl(viewer);
  const Player = viewer.item.body.kind === 'video' ? 'video' : 'audio';
  if (!url) return <Progress label="Loading" />;
  return (
    <div class="scroller stage">
      <Player
        src={url}
        controls
        controlsList="nodownload noremoteplayback"
        aria-label={viewer.label}
        onError={() => viewer.onFailure(`The ${Player} is damaged, or in a format that the editor cannot play.`)}
      />
    </div>
  );
}
