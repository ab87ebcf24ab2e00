// The files under review: choosing them, and downloading their verdicts.
import { attempt } from "./api.js";
import { byId, element } from "./dom.js";
import { showRecords } from "./review.js";
import { Upload } from "./upload.js";

const STORE_IN_IPHONE_BACKUP = "3d/3d0d7e5fb2ce288813306e4d4636395e047a3d28";
let uploads = [];

function review(files) {
  if (!files.length) return;
  for (const upload of uploads) upload.cancel();
  uploads = files.map((file) => new Upload(file, (changed) => attempt(() => read([changed]))));
  byId("files").replaceChildren(...uploads.map((upload) => upload.row));
  byId("view").reset();
  attempt(() => read(uploads));
}

async function read(changed) {
  showRecords([]);
  await Promise.all(changed.map((upload) => upload.read()));
  if (!uploads.some((upload) => upload.reading)) showRecords(uploads.flatMap((upload) => upload.records));
}

// The server writes the CSV, as the command does, with the corrections as they stand.
async function download() {
  const read = uploads.filter((upload) => upload.records.length);
  const parts = await Promise.all(read.map(async (upload) => (await upload.send("csv")).text()));
  const rows = parts.map((part, index) => (index ? part.slice(part.indexOf("\n") + 1) : part));
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...rows], { type: "text/csv" })); // Excel needs the mark
  link.download = `${read.length > 1 ? "messages" : read[0].file.name.replace(/\.\w+$/, "")}-verdicts.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

// A dropped folder stands for its messages, if it is an iPhone backup.
function droppedFile(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file;
  return new Promise((resolve) => {
    const giveUp = () => resolve(file);
    entry.getFile(STORE_IN_IPHONE_BACKUP, {}, (store) => store.file(resolve, giveUp), giveUp);
  });
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
document.ondragover = (event) => !carriesFiles(event);
document.ondrop = async (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  review(await Promise.all(items.map(droppedFile)));
};
byId("file").onchange = ({ target }) => {
  review([...target.files]);
  target.value = ""; // or choosing the same file again would change nothing
};
byId("download").onclick = () => attempt(download);
