import type { JSX } from 'preact';
import { Progress } from '../controls/elements';
import { useLoaded } from '../hooks';
import type { ViewerProps } from './viewer';

export function MediaViewer({ item, label, onFailure }: ViewerProps): JSX.Element {
  const url = useLoaded((signal) => item.address(signal), [item], onFailure);
  const Player = item.body.kind === 'video' ? 'video' : 'audio';
  if (!url) return <Progress label="Loading" />;
  return (
    <div class="scroller stage">
      <Player
        src={url}
        controls
        controlsList="nodownload noremoteplayback"
        aria-label={label}
        onError={() => onFailure(`The ${Player} is damaged, or in a format that the editor cannot play.`)}
      />
    </div>
  );
}
