// The page's two forms.

const field = (id) => document.getElementById(id);

/** Show what `work` draws, unless a later change to the form has overtaken it. */
function answerIn(output, work) {
  let latest = 0;
  return async () => {
    const turn = ++latest;
    output.ariaBusy = "true";
    output.replaceChildren();
    async function progress(share) {
      if (turn !== latest) throw new Error("overtaken");
      output.replaceChildren(tag("p.faint", `Checking: ${Math.round(100 * share)}%`));
      await new Promise((resume) => setTimeout(resume));
    }
    const drawn = await work(progress).catch(drawRefusal);
    if (turn !== latest) return;
    output.replaceChildren(...drawn);
    output.ariaBusy = "false";
  };
}

function drawRefusal(error) {
  const advice = "It needs a browser from 2025 or later, opened on this file or over HTTPS.";
  const cause =
    error instanceof BadInput ? [error.message] : [`This page stopped: ${error.message}`, advice];
  return [drawVerdict("failed", "Not checked.", cause)];
}

let chosen = Promise.resolve([]);

const checkFiles = answerIn(field("verification"), async (progress) => {
  const files = await chosen;
  const names = ["key", "witnesses", "checkpoint", "commitment"];
  const pasted = Object.fromEntries(names.map((name) => [name, field(name).value]));
  const drawn = [];
  for (const file of files) {
    const verdict = await verify(file, pasted, progress).then(drawVerification).catch(drawRefusal);
    drawn.push(tag("article", tag("h3.file", file.name), verdict));
  }
  return drawn;
});

/** A house's key or a checkpoint fills in its field, and the other files are checked by it. */
async function withoutKeys(given, earlier) {
  const others = [];
  for (const file of given) {
    // A folder cannot be read, which its own verdict will say.
    const text = (await file.slice(0, 10_000).text().catch(() => "")).trim();
    if (await parseKey(text, SIGNER)) field("key").value = text;
    else if (parseCheckpoint(`${text.replaceAll("\r", "")}\n`)) {
      field("checkpoint").value = text;
      field("checkpoint").closest("details").open = true;
    } else others.push(file);
  }
  return others.length ? others : earlier;
}

function take(given) {
  chosen = withoutKeys(given, chosen);
  checkFiles();
}

function parseCards(text) {
  const plain = text.toLowerCase().replace(/[\s,\ufe0e\ufe0f]/g, "").replaceAll("10", "t");
  const typed = Object.entries(SUITS).reduce((all, [suit, sign]) => all.replaceAll(sign, suit), plain);
  if (/^([2-9tjqka][cdhs]){2,3}$/.test(typed))
    return typed.match(/../g).map(([rank, suit]) => rank.toUpperCase() + suit);
  throw new BadInput("bad_card", "Give the cards that you saw, by rank and suit: 5h 9c Ks.");
}

const checkShuffle = answerIn(field("shuffled"), async () => {
  const commitment = parseCommitment(field("shown").value);
  const [seen, seed] = [parseCards(field("seen").value), parseDigits(field("seed").value, "seed")];
  if (!(await commitmentTo(seed)).startsWith(commitment)) {
    const advice = "Check both for a slip in typing.";
    return [drawVerdict("failed", "The seed does not fit the commitment.", advice)];
  }
  // The house has tidied the spaces of a cut only since release 2.0.
  const [cut, decks] = [field("cut").value, Number(field("decks").value)];
  const tries = [cut.trim().replace(/\s+/g, " "), cut].map((each) => shuffle(seed, each, decks));
  const deals = (await Promise.all(tries)).map((cards) =>
    spreadOf(cards) === CONSECUTIVE ? cards.slice(0, 2) : cards,
  );
  // On the table and its display, the third card lies between the other two.
  const asLaid = ([first, second, ...third]) => [first, ...third, second];
  const cards = deals.find((each) => same(each, seen) || same(asLaid(each), seen));
  if (cards) {
    const third = cards[2] ? `, and the third card was ${cardsInWords([cards[2]])}` : "";
    const fits = `The seed fits the commitment, and deals the cards that you saw${third}.`;
    return [drawVerdict("sound", "Verified.", fits, shortCommitment(commitment)), drawCards(cards)];
  }
  return [
    drawVerdict(
      "failed",
      "These are not the cards that you saw.",
      `The seed fits the commitment, but with this cut and these decks it deals ${cardsInWords(deals[0])}.`,
      "Check the cards, the cut and the decks for a slip in typing. If there is none, ask the house for the hand's evidence.",
    ),
  ];
});

// The code holds no commitment, since only one that was seen before the deal proves anything.
const CODE = /^\s*reddog-shuffle\/1 (\w+) (\d)(?: (.*))?$/;

field("shuffle-form").addEventListener("input", () => {
  field("shuffled").replaceChildren();
  const [, seed, decks, cut = ""] = CODE.exec(field("seed").value) ?? [];
  if (!seed) return;
  for (const [name, value] of Object.entries({ seed, decks, cut })) field(name).value = value;
});
field("shuffle-form").addEventListener("submit", (event) => {
  event.preventDefault();
  checkShuffle();
});
field("file-form").addEventListener("input", ({ target }) =>
  target.files ? take([...target.files]) : checkFiles(),
);
field("file-form").addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take([...event.dataTransfer.files]);
});
