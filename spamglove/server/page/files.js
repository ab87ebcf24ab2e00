// The files under review: choosing them, and downloading their verdicts.
import { attempt } from "./api.js";
import { byId, element } from "./dom.js";
import { showRecords } from "./review.js";
import { Upload } from "./upload.js";

// The names that an iPhone's backup gives these files.
const IN_BACKUP = {
  file: "3d0d7e5fb2ce288813306e4d4636395e047a3d28",
  log: "cd47480f213dba9bc38ee792775d17e3f5a73a59",
  contacts: "31bb7ba8914766d4ba40d6dfb6113c8b614be442",
};
let uploads = [];

// A store's -wal file goes with it, and its -shm file holds no messages.
function withLogs(files) {
  const named = (name) => files.find((file) => file.name === name);
  const isPart = ({ name }) => /-(wal|shm)$/.test(name) && named(name.slice(0, -4));
  return files.filter((file) => !isPart(file)).map((file) => ({ name: file.name, file, log: named(`${file.name}-wal`) }));
}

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
  link.download = `${read.length > 1 ? "messages" : read[0].name.replace(/\.\w+$/, "")}-verdicts.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

// The messages of a dropped folder, if it is an iPhone's backup.
async function backupIn(entry) {
  if (!entry?.isDirectory) return null;
  const find = (hash) =>
    new Promise((resolve) => {
      const giveUp = () => resolve(undefined);
      entry.getFile(`${hash.slice(0, 2)}/${hash}`, {}, (found) => found.file(resolve, giveUp), giveUp);
    });
  const [file, log = new Blob(), contacts] = await Promise.all(Object.values(IN_BACKUP).map(find));
  return file && { name: entry.name, file, log, contacts };
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
document.ondragover = (event) => !carriesFiles(event);
document.ondrop = async (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const files = items.map((item) => item.getAsFile());
  const backups = await Promise.all(items.map((item) => backupIn(item.webkitGetAsEntry())));
  review([...backups.filter(Boolean), ...withLogs(files.filter((_, index) => !backups[index]))]);
};
byId("file").onchange = ({ target }) => {
  review(withLogs([...target.files]));
  target.value = ""; // or choosing the same file again would change nothing
};
byId("download").onclick = () => attempt(download);
