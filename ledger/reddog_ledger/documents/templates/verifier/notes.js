// Signed notes, checkpoints and cosignatures, as C2SP defines them.

const SIGNER = 1;
const COSIGNER = 4;
const YEAR_9999 = 253_370_764_800;

/** Null unless the text is a key of this type. */
async function parseKey(text, type) {
  const [whole, name, id, encoded] = /^([^\s+]+)\+([0-9a-f]{8})\+(\S+)$/.exec(text.trim()) ?? [];
  const raw = fromBase64(encoded ?? "");
  if (raw.length !== 33 || raw[0] !== type) return null;
  if (!toHex(await sha256(name, "\n", raw)).startsWith(id)) return null;
  const key = await crypto.subtle.importKey("raw", raw.slice(1), "Ed25519", false, ["verify"]);
  return { text: whole, name, id, label: `${name}+${id}`, key };
}

/** Null unless the text is a signed note. */
function parseNote(signed) {
  const blank = signed.lastIndexOf("\n\n");
  if (blank < 0 || !signed.endsWith("\n") || /[\x00-\x09\x0b-\x1f]/.test(signed)) return null;
  const signatures = signed
    .slice(blank + 2, -1)
    .split("\n")
    .map((line) => /^— ([^\s+]+) (\S+)$/.exec(line) ?? [])
    .map(([, name, encoded]) => ({ name, raw: fromBase64(encoded ?? "") }));
  if (signatures.length > 100 || signatures.some(({ raw }) => raw.length < 5)) return null;
  return { text: signed.slice(0, blank + 1), signatures };
}

/** Null unless the text is a signed checkpoint. */
function parseCheckpoint(signed) {
  const note = parseNote(signed);
  const [, origin, size, encoded] = /^(.+)\n([1-9]\d{0,17})\n(.+)\n/.exec(note?.text ?? "") ?? [];
  const root = fromBase64(encoded ?? "");
  return root.length === 32 ? { ...note, origin, size: Number(size), root } : null;
}

/** What follows the key's id on each of its signature lines. */
function signaturesBy(key, note) {
  return note.signatures
    .filter(({ name, raw }) => name === key.name && toHex(raw.slice(0, 4)) === key.id)
    .map(({ raw }) => raw.slice(4));
}

const signs = (key, signature, text) =>
  crypto.subtle.verify("Ed25519", key.key, signature, join(text));

async function isSignedBy(key, note) {
  const own = key && note ? signaturesBy(key, note) : [];
  const results = await Promise.all(own.map((signature) => signs(key, signature, note.text)));
  return own.length > 0 && results.every(Boolean);
}

/** The times, in seconds, at which a witness cosigned the note. None, if any line is false. */
async function cosignedAt(witness, note) {
  const times = [];
  for (const raw of signaturesBy(witness, note)) {
    const seconds = raw.slice(0, 8).reduce((sum, byte) => sum * 256 + byte, 0);
    const isSound = await signs(
      witness,
      raw.slice(8),
      `cosignature/v1\ntime ${seconds}\n${note.text}`,
    );
    if (!(isSound && 0 < seconds && seconds < YEAR_9999)) return [];
    times.push(seconds);
  }
  return times;
}
