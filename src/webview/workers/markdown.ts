import { renderMarkdown } from '../../core/viewing/markdown';

onmessage = ({ data }: MessageEvent<string>) => postMessage(renderMarkdown(data));
