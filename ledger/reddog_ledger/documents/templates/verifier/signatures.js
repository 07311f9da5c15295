// What ties evidence or a bundle to the house's log, and how far it can then be trusted.

const isKeyRecord = ({ stream, event }) =>
  stream === "house" && ["LedgerOpened", "SigningKeyReplaced"].includes(event.type);
const openingOf = (keys) => (keys[0]?.event.type === "LedgerOpened" ? keys[0].event : null);
const NO_OPENING = finding("missing_record", "The ledger's opening record is missing.");

/** Read the JSON of evidence or of a bundle. `refusal` makes an error from a cause. */
function readProofs(text, shape, refusal) {
  let file;
  try {
    file = readJson(text, shape);
  } catch (error) {
    const [, newer] = /"format": ?"(reddog-[a-z]{1,9}\/(?!1")\d{1,9})"/.exec(text) ?? [];
    if (newer) throw new BadInput("newer_format", `This is ${newer}. Get a newer verifier.`);
    throw refusal(error instanceof Misshapen ? error.message : "it cannot be read");
  }
  for (const each of [file, file.since, ...file.cosigned].filter(Boolean)) {
    each.checkpoint = parseCheckpoint(each.checkpoint);
    if (!each.checkpoint) throw refusal("a checkpoint in it is damaged");
  }
  return file;
}

/** The records that can be read, in order, even those that fail their proof. */
async function readProvedLines(file, findings) {
  const records = new Map();
  for (const [i, { line, proof }] of file.records.entries()) {
    let record;
    try {
      record = readRecord(line);
    } catch (error) {
      findings.push(unreadable(i + 1, error));
      continue;
    }
    const named = `Record ${record.position} (${record.event.type})`;
    if (!(await isIncluded(await leafHash(line), record.position - 1, file.checkpoint, proof))) {
      findings.push(
        finding("not_in_log", `${named} is not in the signed log: it, or its proof, was changed.`),
      );
    }
    if (records.has(record.position))
      findings.push(finding("foreign_record", `${named} is here twice.`));
    else records.set(record.position, record);
  }
  return [...records.values()].sort((a, b) => a.position - b.position);
}

/**
 * Check the signatures of a file, and that its log only grew. Gives the key that signed it.
 * `heading` and `positions` are what its list of contents must say.
 */
async function checkSignatures(file, keyRecords, heading, positions, given, findings) {
  const signed = file.checkpoint;
  const keys = await Promise.all(keyRecords.map(({ event }) => parseKey(event.public_key, SIGNER)));
  const last = keys.at(-1);
  const isOwn = signed.origin === last?.name && signed.origin === openingOf(keyRecords)?.origin;
  const key = isOwn && (await isSignedBy(last, signed)) ? last : null;
  if (!key) {
    findings.push(
      finding(
        "bad_signature",
        "The checkpoint is not signed by the ledger's key, or it was changed.",
      ),
    );
  } else if (given.key && given.key.text !== key.text) {
    const advice = keys.some((each) => each?.text === given.key.text)
      ? " The file says that the house has replaced that key. Anyone could say so: ask the house itself for its new key."
      : given.key.name === key.name
        ? " Both name one ledger, so the file may be under the house's earlier key: ask the house itself for the key that it had then."
        : "";
    const cause = `It is signed by another key, ${key.label}, and not by ${given.key.label}.`;
    findings.push(finding("wrong_key", cause + advice));
  }
  if (key && file.contents !== null) {
    const expected = `${heading}\n${toBase64(signed.root)}\n${positions.join(" ")}\n`;
    findings.push(...(await checkContents(parseNote(file.contents), key, expected)));
  }
  const held = given.checkpoint && {
    checkpoint: given.checkpoint,
    proof: file.since?.checkpoint.size === given.checkpoint.size ? file.since.proof : null,
  };
  for (const { checkpoint, proof } of [held ?? file.since, ...file.cosigned].filter(Boolean)) {
    findings.push(...(await checkGrowth(checkpoint, proof, signed, keys)));
  }
  return key;
}

async function checkContents(note, key, expected) {
  if (!(await isSignedBy(key, note))) {
    return [
      finding(
        "bad_signature",
        "The list of contents is not signed by the ledger's key, or it was changed.",
      ),
    ];
  }
  if (note.text === expected) return [];
  const [listed, present] = [note.text, expected].map((text) => text.split("\n").at(-2).split(" "));
  const missing = listed.filter((position) => position && !present.includes(position)).slice(0, 20);
  return missing.length
    ? [
        finding(
          "missing_record",
          `Records that the house listed are missing here: ${missing.join(", ")}.`,
        ),
      ]
    : [
        finding(
          "foreign_record",
          "The house's signed list of contents is for another set of records.",
        ),
      ];
}

async function checkGrowth(earlier, proof, signed, keys) {
  const fault = (words, code = "checkpoint_mismatch") => [
    finding(code, `The checkpoint of ${number(earlier.size)} records ${words}.`),
  ];
  const signers = await Promise.all(keys.map((key) => isSignedBy(key, earlier)));
  if (earlier.origin !== signed.origin) return fault("is of another ledger");
  if (!signers.includes(true)) return fault("was signed by no key that this log names");
  if (earlier.size > signed.size) return fault("is longer than this log: ask for the file again");
  if (proof === null && earlier.size < signed.size) {
    return fault(
      "has no proof in this file: ask for one made with --since",
      "no_consistency_proof",
    );
  }
  if (await isConsistent(earlier, signed, proof ?? [])) return [];
  return fault("is not the beginning of this log: the log was rewritten, or the proof was changed");
}

/** The verdict on a file that each witness given must have seen as far as the position `last`. */
async function conclude(file, faults, doubts, last, given) {
  const checkpoints = [file, ...file.cosigned].map((each) => each.checkpoint);
  const covering = checkpoints.filter((checkpoint) => checkpoint.size >= last);
  const earliest = [];
  for (const witness of given.witnesses) {
    const times = (await Promise.all(covering.map((each) => cosignedAt(witness, each)))).flat();
    if (times.length) earliest.push(Math.min(...times));
    else
      faults.push(
        finding(
          "not_witnessed",
          `No sound cosignature here by ${witness.label} covers record ${last}.`,
        ),
      );
  }
  if (file.contents === null) {
    doubts.push(
      finding(
        "no_contents",
        "No signed list of contents is here, so records could have been taken out.",
      ),
    );
  }
  if (!given.key) {
    doubts.push(finding("no_key", "No public key was given, so anyone could have made this file."));
  }
  const ok = !faults.length && !doubts.length;
  const fixedBy = ok && earliest.length ? new Date(Math.max(...earliest) * 1000) : null;
  const trust = !ok ? "none" : fixedBy ? "witnessed" : "key";
  const inEarlierCheckpoint = given.checkpoint?.size >= last;
  const { size } = file.checkpoint;
  return { ok, trust, faults, doubts, fixedBy, inEarlierCheckpoint, size, given };
}

/** What the reader pasted: keys of the house and of witnesses, a checkpoint, a commitment. */
async function parseGiven({ key, witnesses, checkpoint, commitment }) {
  const sound = (value, code, what) => {
    if (!value)
      throw new BadInput(code, `That is not ${what}, or part of it was lost. Paste all of it.`);
    return value;
  };
  const given = { witnesses: [] };
  if (key.trim()) given.key = sound(await parseKey(key, SIGNER), "bad_public_key", "a house's key");
  for (const line of witnesses.match(/\S+/g) ?? []) {
    given.witnesses.push(
      sound(await parseKey(line, COSIGNER), "bad_witness_key", "a witness's key"),
    );
  }
  if (checkpoint.trim()) {
    const lines = checkpoint
      .trim()
      .split("\n")
      .map((line) => `${line.trim()}\n`);
    given.checkpoint = sound(parseCheckpoint(lines.join("")), "bad_checkpoint", "a checkpoint");
  }
  if (commitment.trim()) given.commitment = parseCommitment(commitment);
  return given;
}
