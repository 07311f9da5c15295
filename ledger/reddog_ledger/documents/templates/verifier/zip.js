// Reading the two files of a bundle out of its ZIP.

const PACKED_MEGABYTES = 200;
const UNPACKED_MEGABYTES = { "bundle.json": EVIDENCE_MEGABYTES, "records.jsonl": 500 };
const MOST_BLANK_LINES = 100;
const [STORED, DEFLATED] = [0, 8];

const notABundle = (why) => new BadInput("bad_bundle", `This is not a bundle: ${why}.`);
const DAMAGED = "the ZIP is damaged or cut short";

/** Gives a function for each name, which opens a stream of that file's bytes. */
async function openZip(blob) {
  if (blob.size > PACKED_MEGABYTES * MB) {
    throw new BadInput("file_too_large", `A bundle is at most ${PACKED_MEGABYTES} MB.`);
  }
  const found = new Map();
  for (const { path, isPlain, method, size, packed } of entriesOf(await blob.arrayBuffer())) {
    const name = path.split(/[\\/]/).at(-1);
    // A bundle that was packed again may have a folder, and the files that macOS adds.
    if (!name || name.startsWith("._") || name.startsWith(".DS_Store")) continue;
    if (found.has(name) || !Object.hasOwn(UNPACKED_MEGABYTES, name)) {
      throw notABundle(`it holds "${path.slice(0, 40)}", which nothing vouches for`);
    }
    if (!isPlain) throw notABundle("it has a password, or is packed in an unusual way");
    if (size > UNPACKED_MEGABYTES[name] * MB) {
      throw new BadInput(
        "file_too_large",
        `${name} unpacks to more than ${UNPACKED_MEGABYTES[name]} MB.`,
      );
    }
    found.set(name, () => unpacked(packed, method, size));
  }
  for (const name in UNPACKED_MEGABYTES) {
    if (!found.has(name)) throw notABundle(`it has no ${name}`);
  }
  return found;
}

/** The offsets are those of the ZIP format's end record, directory entry and local header. */
function* entriesOf(buffer) {
  const view = new DataView(buffer);
  const short = (offset) => view.getUint16(offset, true);
  const long = (offset) => view.getUint32(offset, true);
  try {
    let end = buffer.byteLength - 22;
    while (long(end) !== 0x06054b50) end--;
    let entry = long(end + 16);
    for (let left = short(end + 10); left; left--) {
      if (long(entry) !== 0x02014b50) throw new RangeError();
      const [method, header] = [short(entry + 10), long(entry + 42)];
      const data = header + 30 + short(header + 26) + short(header + 28);
      yield {
        path: new TextDecoder().decode(new Uint8Array(buffer, entry + 46, short(entry + 28))),
        isPlain: !(short(entry + 8) & 1) && [STORED, DEFLATED].includes(method),
        method,
        size: long(entry + 24),
        packed: new Uint8Array(buffer, data, long(entry + 20)),
      };
      entry += 46 + short(entry + 28) + short(entry + 30) + short(entry + 32);
    }
  } catch {
    throw notABundle(DAMAGED);
  }
}

async function* unpacked(packed, method, size) {
  let stream = new Blob([packed]).stream();
  if (method === DEFLATED) stream = stream.pipeThrough(new DecompressionStream("deflate-raw"));
  const reader = stream.getReader();
  for (let left = size; ;) {
    const { done, value } = await reader.read().catch(() => Promise.reject(notABundle(DAMAGED)));
    if (done) return;
    if ((left -= value.length) < 0) throw notABundle(DAMAGED);
    yield value;
  }
}

/** A line of over a megabyte comes in pieces, of which the first cannot be read. */
async function* linesOf(chunks) {
  const decoder = new TextDecoder();
  let [rest, blank] = ["", 0];
  const counts = (line) => !/^[ \t\r]*$/.test(line) || ++blank > MOST_BLANK_LINES;
  for await (const chunk of chunks) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    rest = lines.at(-1).length > MB ? "" : lines.pop();
    yield* lines.filter(counts);
  }
  if (rest && counts(rest)) yield rest;
}
