import { renderMarkdown } from '../../markdown';

onmessage = ({ data }: MessageEvent<string>) => postMessage(renderMarkdown(data));
