// The types of highlight.js would bring the DOM's with them, so tsconfig.json names these in their place.
declare const hljs: {
  highlight(text: string, options: { language: string; ignoreIllegals: boolean }): { value: string; illegal: boolean };
  getLanguage(name: string): object | undefined;
  registerLanguage(name: string, grammar: unknown): void;
};
export default hljs;
