/** Finds the models among the files that a visitor chose or dropped. */

import { type Format, SCENE_FILE, formatOf, hasEnding } from "./formats.js";

/** By their paths. */
export type Folder = ReadonlyMap<string, File>;

/** A model's file, and those that came with it. */
export interface Candidate {
  path: string;
  file: File;
  format: Format;
  folder: Folder;
}

/** Such as .git, and the ._ twins that macOS leaves in archives. */
const HIDDEN = /(^|\/)\./;

export function chosenFiles(input: HTMLInputElement): Folder {
  return new Map(Array.from(input.files ?? [], (it) => [it.webkitRelativePath || it.name, it]));
}

/** Call it during the event, after which the browser empties `transfer`. */
export async function droppedFiles(transfer: DataTransfer): Promise<Folder> {
  const items = [...transfer.items].map((it) => [it.webkitGetAsEntry(), it.getAsFile()] as const);
  const folder = new Map<string, File>();
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await walk(entry, folder);
    else if (file) folder.set(file.name, file);
  }
  return folder;
}

async function walk(entry: FileSystemEntry, folder: Map<string, File>): Promise<void> {
  if (HIDDEN.test(entry.name)) return;
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    folder.set(entry.fullPath.slice(1), file);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A directory is listed in batches.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) return;
    await Promise.all(batch.map((it) => walk(it, folder)));
  }
}

/** The likeliest comes first: by its format's rank, then the least nested, then the largest. */
export async function findModels(folder: Folder): Promise<Candidate[]> {
  const files = [...folder].filter(([path]) => folder.size === 1 || !HIDDEN.test(path));
  const found: Candidate[] = [];
  for (const [path, file] of files) {
    // A lone file goes to the reader whatever it is, since the reader can say how to convert it.
    const format = (await identify(path, file)) ?? (folder.size === 1 ? SCENE_FILE : undefined);
    if (format) found.push({ path, file, format, folder });
  }
  const depth = ({ path }: Candidate): number => path.split("/").length;
  return found.sort(
    (a, b) => a.format.rank - b.format.rank || depth(a) - depth(b) || b.file.size - a.file.size,
  );
}

/** The other files that its reader may need. Pictures and the like are never read. */
export function companions({ path, format, folder }: Candidate): Folder {
  const isNeeded = (it: string): boolean =>
    it !== path && !HIDDEN.test(it) && hasEnding(it, format.needs);
  return new Map([...folder].filter(([it]) => isNeeded(it)));
}

async function identify(path: string, file: File): Promise<Format | undefined> {
  const format = formatOf(path);
  if (format !== SCENE_FILE) return format;
  // Most JSON beside a model is metadata. Without its zeros, UTF-16 reads as UTF-8 does.
  const opening = (await file.slice(0, 1024).text()).replaceAll("\0", "");
  return opening.includes('"shapes"') ? format : undefined;
}
