const SLICE_MS = 8;

/** Calls `step` until `done`, and lets other work run between slices of it. */
export async function paced(done: () => boolean, step: () => void, signal?: AbortSignal): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  while (!done()) {
    signal?.throwIfAborted();
    step();
    if (performance.now() > sliceEnd) {
      await new Promise((resolve) => setTimeout(resolve));
      sliceEnd = performance.now() + SLICE_MS;
    }
  }
}
