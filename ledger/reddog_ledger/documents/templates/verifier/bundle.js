// A bundle of closed days. Its run is read twice: to tie it to the signed log, and to replay it.

const MOST_FINDINGS = 100;
const HAND_STEPS = [
  ...["HandOpened", "AntePlaced", "SpotAntePlaced", "CardsDealt", "CardsRetyped", "Raised"],
  ...["RaiseWithdrawn", "ThirdCardDrawn", "Settled", "HandCorrected", "HandVoided"],
];

/** What the first reading notes of the records. */
class Survey {
  keys = [];
  closes = [];
  accepted = [];
  rules = new Map();
  handEnds = new Map();
  commitments = new Set();

  note(record) {
    const { position, stream, event } = record;
    if (stream.startsWith("hand/")) this.handEnds.set(stream, position);
    if (isKeyRecord(record)) this.keys.push(record);
    if (setsRules(record)) this.rules.set(position, record);
    if (event.type === "HandOpened") this.commitments.add(event.commitment);
    if (event.type === "DayClosed") this.closes.push(record);
    if (event.type === "FindingAccepted") this.accepted.push(record);
  }
}

/** `progress` is told the share of the work that is done. */
async function verifyBundle(blob, given, progress) {
  const zip = await openZip(blob);
  const chunks = [];
  for await (const chunk of zip.get("bundle.json")()) chunks.push(chunk);
  const file = readProofs(decodeText(join(...chunks)), "Bundle", notABundle);
  let read = 0;
  async function* lines() {
    for await (const line of linesOf(zip.get("records.jsonl")())) {
      if (++read % 1000 === 0) await progress(read / (2 * (file.end - file.start + 1)));
      yield line;
    }
  }
  const [faults, survey] = [[], new Survey()];
  const outside = await readProvedLines(file, faults);
  const earlier = outside.filter(({ position }) => position < file.start);
  async function* records() {
    yield* earlier;
    for await (const line of lines()) yield readRecord(line);
  }
  earlier.forEach((record) => survey.note(record));
  faults.push(...(await checkRun(file, lines(), survey)));
  for (const record of outside.slice(earlier.length)) {
    if (record.position > file.end && isKeyRecord(record)) survey.note(record);
    else
      faults.push(
        finding("foreign_record", `Record ${record.position} has no part in this bundle.`),
      );
  }
  const before = survey.closes.findLast(({ event }) => event.day < file.first_day);
  const closes = survey.closes.filter(({ event }) => event.day >= file.first_day);
  let [key, days] = [null, []];
  // After a break in the run, the later checks would only report that break again.
  if (!faults.length) {
    const heading = `${file.format}\ndays ${file.first_day} ${file.last_day} records ${file.start} ${file.end}`;
    const positions = outside.map(({ position }) => position);
    key = await checkSignatures(file, survey.keys, heading, positions, given, faults);
    const gap = gapInDays(file, before, closes);
    if (gap) faults.push(finding("missing_record", gap));
  }
  if (!faults.length) {
    const totals = await replayRun(records(), survey, faults);
    days = closes.map(({ event }) =>
      checkTotals(event, totals.of(event.day, before?.event), faults),
    );
    const fits = (each) => each?.startsWith(given.commitment);
    if (given.commitment && ![...survey.commitments].some(fits)) {
      faults.push(
        finding("wrong_commitment", "No hand in this bundle was opened with the commitment given."),
      );
    }
  }
  async function findHand(id) {
    const stream = [...survey.handEnds.keys()].find(
      (name) => name.toLowerCase() === `hand/${id.toLowerCase()}`,
    );
    if (!stream) return null;
    const story = earlier.filter((record) => record.stream === stream);
    for await (const line of linesOf(zip.get("records.jsonl")())) {
      const record = JSON.parse(line);
      if (record.stream === stream) story.push(readRecord(line));
      if (record.position >= survey.handEnds.get(stream)) break;
    }
    return { ...(await checkBundledHand(story, survey)), story };
  }
  const verdict = await conclude(file, faults, [], file.end, given);
  const { accepted, handEnds, keys } = survey;
  return {
    ...verdict,
    house: openingOf(keys),
    key,
    days,
    accepted,
    hands: handEnds.size,
    findHand,
  };
}

/** The proof alone would fail any change. The chain is followed so as to name the record. */
async function checkRun(file, lines, survey) {
  const leaves = [];
  for await (const line of lines) {
    const position = file.start + leaves.length;
    let record;
    try {
      record = readRecord(line);
    } catch (error) {
      return [unreadable(leaves.length + 1, error)];
    }
    if (record.position !== position) {
      return [
        finding(
          "missing_record",
          `Record ${record.position} stands where record ${position} should.`,
        ),
      ];
    }
    if (leaves.length && record.prev !== toHex(leaves.at(-1))) {
      return [
        finding(
          "not_in_log",
          `Record ${position} does not follow from the one before: one was changed.`,
        ),
      ];
    }
    leaves.push(await leafHash(line));
    survey.note(record);
  }
  if (file.start + leaves.length - 1 !== file.end) {
    return [
      finding(
        "missing_record",
        `The records do not end at ${file.end}, as the bundle says they do.`,
      ),
    ];
  }
  if (!(await isRunIncluded(leaves, file.start - 1, file.checkpoint, file.proof))) {
    return [
      finding(
        "not_in_log",
        "The records are not those of the signed log: they, or their proof, were changed.",
      ),
    ];
  }
  return openingOf(survey.keys) ? [] : [NO_OPENING];
}

/** The close before the days says where their records can begin. */
function gapInDays(file, before, closes) {
  const first = before ? (before.event.audit?.resume ?? file.start) + 1 : 1;
  if (closes[0]?.event.day !== file.first_day || closes.at(-1).event.day !== file.last_day) {
    return "The closes here are not those of the days that the bundle names.";
  }
  if (closes.at(-1).position !== file.end)
    return `The records do not end with the close of ${file.last_day}.`;
  if (closes.some(({ version }, i) => version !== (before?.version ?? 0) + i + 1)) {
    return "The close of one of these days, or of the day before them, is missing.";
  }
  if (file.start > first)
    return `These days' records begin at ${first}, and the bundle begins at ${file.start}.`;
}

async function replayRun(records, survey, faults) {
  const [totals, unfinished] = [new Totals(), new Map()];
  for await (const record of records) {
    const { position, stream, event } = record;
    totals.take(record);
    if (faults.length >= MOST_FINDINGS) continue;
    if (stream.startsWith("hand/")) {
      if (!unfinished.has(stream)) unfinished.set(stream, []);
      unfinished.get(stream).push(record);
      if (position < survey.handEnds.get(stream)) continue;
      faults.push(...(await checkBundledHand(unfinished.get(stream), survey)).findings);
      unfinished.delete(stream);
    } else if (HAND_STEPS.includes(event.type)) {
      faults.push(
        finding(
          "foreign_record",
          `Record ${position} is a step of a hand, and is filed under no hand.`,
        ),
      );
    }
  }
  return totals;
}

function checkBundledHand(records, survey) {
  const [{ stream, event }] = records;
  return checkHand(stream.slice("hand/".length), records, survey.rules.get(event.rules));
}

function checkTotals({ day, totals: recorded }, totals, faults) {
  for (const name in { ...recorded, ...totals }) {
    if (recorded[name] === (totals[name] ?? null)) continue;
    const figure = name in recorded ? `${name} at ${recorded[name]}` : `no ${name}`;
    const message = `Day ${day} was closed with ${figure}, and its records give ${totals[name]}.`;
    faults.push(finding("closed_day_changed", message));
  }
  return { day, totals };
}

/** Check evidence or a bundle, as `reddog verify` does. */
async function verify(blob, pasted, progress) {
  const given = await parseGiven(pasted);
  const isAZip = (await blob.slice(0, 2).text()) === "PK";
  return isAZip ? verifyBundle(blob, given, progress) : verifyEvidence(blob, given);
}
