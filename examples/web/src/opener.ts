/** The ways to open a model: the two dialogs, a drop, and the list of the models that came together. */

import { create, element, say } from "./dom.js";
import { type Candidate, type Folder, chosenFiles, droppedFiles, findModels } from "./files.js";
import { type Model, readModel } from "./model.js";
import { unlessAborted } from "./waiting.js";
import { describeError } from "./words.js";

/** After a failure `onOpen` is not called, so the last model stays. */
export function offerOpening(onOpen: (model: Model) => void): void {
  const list = element<HTMLSelectElement>("models");
  let candidates: Candidate[] = [];
  let latest = new AbortController();

  /** Of two readings that overlap, the later holds. */
  async function open(read: (signal: AbortSignal) => Promise<Model>): Promise<void> {
    latest.abort();
    const { signal } = (latest = new AbortController());
    say("problem", "");
    say("status", "Reading…");
    try {
      const model = await read(signal);
      if (signal.aborted) model.scene.dispose();
      else onOpen(model);
    } catch (error) {
      if (!signal.aborted) say("problem", describeError(error));
    }
    if (!signal.aborted) say("status", "");
  }

  async function readLikeliest(folder: Folder, signal: AbortSignal): Promise<Model> {
    candidates = await unlessAborted(findModels(folder), signal);
    list.replaceChildren(...candidates.map((it) => create("option", it.path)));
    element("several").hidden = candidates.length < 2;
    say("how-many", `These files hold ${candidates.length} models. Choose the one to show:`);
    if (candidates.length > 0) return readModel(candidates[0]);
    throw new RangeError("None of these files is a glTF, OBJ, PLY, STL or OFF model, or a raster.");
  }

  list.onchange = () => open(() => readModel(candidates[list.selectedIndex]));
  for (const id of ["files", "folder"]) {
    const input = element<HTMLInputElement>(id);
    element(`open-${id}`).onclick = () => input.click();
    input.onchange = () => {
      void open((signal) => readLikeliest(chosenFiles(input), signal));
      // So that the same file can be chosen again, once it is mended.
      input.value = "";
    };
  }
  onDrop(
    (transfer) => void open(async (signal) => readLikeliest(await droppedFiles(transfer), signal)),
  );
}

function onDrop(take: (transfer: DataTransfer) => void): void {
  const follow = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, follow);
}
