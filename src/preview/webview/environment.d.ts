declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

declare module '*.svg' {
  const markup: string;
  export default markup;
}

declare module '*.css';
