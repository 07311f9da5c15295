// Bytes, text and hashes.

/** Input that cannot be checked at all, where `reddog verify` exits with 2. */
class BadInput extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

const MB = 1_000_000;
const encoder = new TextEncoder();

/** Join byte arrays, lists of numbers and strings, the last as UTF-8. */
function join(...parts) {
  const pieces = parts.map((part) => (typeof part === "string" ? encoder.encode(part) : part));
  const joined = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", join(...parts)));
}

const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (text) => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const sameBytes = (a, b) => a.length === b.length && a.every((byte, i) => byte === b[i]);

/** No bytes, unless the text is base64 in its one canonical form. */
function fromBase64(text) {
  try {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    return toBase64(bytes) === text ? bytes : new Uint8Array();
  } catch {
    return new Uint8Array();
  }
}

/** UTF-16 with no byte-order mark can be valid UTF-8, with a NUL beside each letter. */
function decodeText(bytes) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch {}
  throw new BadInput("bad_encoding", "The file is not UTF-8. Save it so, or use another copy.");
}

/** People copy a commitment or a seed in groups, and in either case. */
function parseDigits(text, what, fewest = 64) {
  const digits = text.toLowerCase().replace(/\s/g, "");
  if (/^[0-9a-f]{1,64}$/.test(digits) && digits.length >= fewest) return digits;
  const length = fewest < 64 ? `${fewest} to 64` : 64;
  throw new BadInput("bad_commitment", `A ${what} is ${length} digits, each 0 to 9 or a to f.`);
}

/** A table's display spells out only the first 12 digits. */
const parseCommitment = (text) => parseDigits(text, "commitment", 12);
const shortCommitment = (digits) =>
  digits.length < 64 &&
  `Only ${digits.length} digits of the commitment were compared. All 64, from its QR code, are a stronger check.`;

const number = (value) => value.toLocaleString("en-US");

function money(cents, signed = false) {
  const sign = cents < 0 ? "-" : signed && cents > 0 ? "+" : "";
  const size = Math.abs(cents);
  return `${sign}${number(Math.floor(size / 100))}.${String(size % 100).padStart(2, "0")}`;
}

const finding = (code, message) => ({ code, message });
