import { machineWith, serving } from '../support/app';

/** A window on what an earlier release stored, and on the server that it read. */
export async function windowOnRelease(release) {
  const library = structuredClone(release.library);
  const machine = await machineWith({ wiki: serving(library) });
  const held = structuredClone(release.store);
  // Or the snapshots would have expired.
  for (const record of held.workspace.attachments.items) record.at = Date.now();
  Object.assign(machine.store.held, held);
  for (const [file, text] of Object.entries(release.snapshots)) machine.write(`snapshots/${file}`, text);
  const window = await machine.openWindow();
  await window.app.registry.all();
  return { ...machine, ...window, library };
}
