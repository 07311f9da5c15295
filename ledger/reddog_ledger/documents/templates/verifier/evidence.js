// The evidence for one hand, as JSON or as a page.

const EVIDENCE_MEGABYTES = 20;
const RECORDS_IN_A_PAGE = '<pre id="reddog-evidence">';
const SEAL =
  /^(<!doctype html>\n)<!-{2} reddog-page\/1 ([0-9a-f]{64})(?: ([A-Za-z0-9+/=]+))? -->\n/;

const notEvidence = (why) => new BadInput("bad_evidence", `This is not an evidence file: ${why}.`);

async function verifyEvidence(blob, given) {
  if (blob.size > EVIDENCE_MEGABYTES * MB) {
    throw new BadInput("file_too_large", `Evidence is at most ${EVIDENCE_MEGABYTES} MB.`);
  }
  const text = decodeText(new Uint8Array(await blob.arrayBuffer())).trim();
  const page = text.startsWith("<") ? await readSeal(text) : null;
  const file = readProofs(page ? outOfPage(text) : text, "Evidence", notEvidence);
  const [id, faults, doubts] = [file.hand, [], []];
  const records = await readProvedLines(file, faults);
  const { keys, table, own, cases, strays } = sortRecords(id, records);
  const house = openingOf(keys);
  if (!house) faults.push(NO_OPENING);
  for (const { position, stream } of strays) {
    faults.push(
      finding("foreign_record", `Record ${position} is of ${stream}, and has no part in ${id}.`),
    );
  }
  const positions = records.map((record) => record.position);
  const key = await checkSignatures(
    file,
    keys,
    `${file.format}\nhand ${id}`,
    positions,
    given,
    faults,
  );
  const { hand, findings } = await checkHand(id, own, table);
  faults.push(...findings);
  if (hand && isOpen(hand) && file.contents === null) {
    faults.push(
      finding(
        "missing_record",
        `The records stop before ${id} ends, and no signed list says that is all.`,
      ),
    );
  }
  if (hand && given.commitment && !hand.commitment?.startsWith(given.commitment)) {
    faults.push(finding("wrong_commitment", `The commitment given is not that of ${id}.`));
  }
  if (page && !(await isIntact(page, file, key, house))) {
    const message =
      "The page is not as the house wrote it: it was edited, or saved again by another program.";
    faults.push(finding("page_changed", message));
  }
  if (page && !page.signature.length) {
    doubts.push(
      finding(
        "unchecked_page",
        "The page's words were not checked: it is an older or unsigned page.",
      ),
    );
  }
  const verdict = await conclude(
    file,
    faults,
    doubts,
    own.at(-1)?.position ?? file.checkpoint.size,
    given,
  );
  const story = [...own, ...cases].sort((a, b) => a.position - b.position);
  return { ...verdict, house, key, hand, story };
}

function outOfPage(page) {
  const [, after, ...more] = page.split(RECORDS_IN_A_PAGE);
  if (after === undefined || more.length)
    throw notEvidence("the page does not carry one set of records");
  // The text stops at the first tag, so the parser only undoes its escapes.
  return new DOMParser().parseFromString(after.split("<", 1)[0], "text/html").body.textContent;
}

async function readSeal(text) {
  const page = text.replace(/\r\n?/g, "\n");
  const [, , sealed, signature] = SEAL.exec(page) ?? [];
  const digest = toHex(await sha256(page.replace(SEAL, "$1")));
  return { digest, sealed, signature: fromBase64(signature ?? "") };
}

async function isIntact({ digest, sealed, signature }, file, key, house) {
  // Only the first release wrote pages with no seal, and it opens only ledgers of format 1.
  if (!sealed) return !house || house.format === 1;
  if (sealed !== digest) return false;
  if (!key || !(signature.length || file.contents)) return true;
  const signatures = [{ name: key.name, raw: signature }];
  return isSignedBy(key, { text: `reddog-page/1\n${digest}\n`, signatures });
}

/** Sort the records by the part that each plays. */
function sortRecords(id, records) {
  const ofType = (type) => records.filter(({ event }) => event.type === type);
  const own = records.filter(({ stream }) => stream === `hand/${id}`);
  const claims = ofType("DisputeOpened").filter(({ event }) => event.hand === id);
  const disputes = new Set(claims.map(({ stream }) => stream));
  const rulings = ofType("DisputeResolved").filter(({ stream }) => disputes.has(stream));
  const remedies = new Set(rulings.map(({ event }) => event.remedy));
  const here = new Set(records.map(({ position }) => position));
  const isCase = ({ position, stream, event }) =>
    disputes.has(stream) ||
    remedies.has(position) ||
    (event.type === "Irregularity" && event.kind === "mispaid" && event.hand === id) ||
    ((event.type === "Owed" || event.type === "Mispaid") && event.hand === id) ||
    (event.type === "FindingAccepted" && (event.hand === id || here.has(event.position)));
  const sorted = { keys: [], table: null, own, cases: [], strays: [] };
  for (const record of records.filter(({ stream }) => stream !== `hand/${id}`)) {
    if (record.position === own[0]?.event.rules) sorted.table = record;
    else if (isKeyRecord(record)) sorted.keys.push(record);
    else sorted[isCase(record) ? "cases" : "strays"].push(record);
  }
  return sorted;
}
