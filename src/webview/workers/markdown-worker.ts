import { renderMarkdown } from '../../core/preview/markdown';

onmessage = ({ data }: MessageEvent<string>) => postMessage(renderMarkdown(data));
