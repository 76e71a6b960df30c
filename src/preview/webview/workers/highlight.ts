import hljs from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import powershell from 'highlight.js/lib/languages/powershell';
import protobuf from 'highlight.js/lib/languages/protobuf';
import { coloursOf } from '../../runs';

export interface Code {
  readonly text: string;
  readonly language: string;
}

for (const [name, language] of Object.entries({ dockerfile, powershell, protobuf }))
  hljs.registerLanguage(name, language);

onmessage = ({ data }: MessageEvent<readonly Code[]>) =>
  postMessage(
    data.map(({ text, language }) =>
      hljs.getLanguage(language) ? coloursOf(hljs.highlight(text, { language, ignoreIllegals: true }).value) : [],
    ),
  );
