// Drawing what the records say. All of a file's text goes in as text, never as markup.

const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };

/** An element, from a name like "td.figure". Children that are false or null are left out. */
function tag(name, ...children) {
  const [kind, ...classes] = name.split(".");
  const element = document.createElement(kind);
  element.classList.add(...classes);
  for (const child of children.flat().filter(Boolean)) {
    // These controls could make a line read in another order than it is stored.
    element.append(
      typeof child === "string" ? child.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd") : child,
    );
  }
  return element;
}

const row = (name, cells, firstFigure) =>
  tag(
    "tr",
    cells.map((cell, i) => tag(i < firstFigure ? name : `${name}.figure`, cell)),
  );
const drawTable = (heads, rows, firstFigure) =>
  tag(
    "div.wide",
    tag(
      "table",
      row("th", heads, firstFigure),
      rows.map((cells) => row("td", cells, firstFigure)),
    ),
  );
const drawFacts = (facts) =>
  tag(
    "dl",
    Object.entries(facts).flatMap(([name, fact]) =>
      fact ? [tag("dt", name), tag("dd", fact)] : [],
    ),
  );
const drawList = (sentences) =>
  tag(
    "ul",
    sentences.filter(Boolean).map((sentence) => tag("li", sentence)),
  );
const drawVerdict = (tone, heading, ...sentences) =>
  tag(
    `div.verdict.${tone}`,
    tag("h2", heading),
    sentences
      .flat()
      .filter(Boolean)
      .map((words) => tag("p", words)),
  );

const rankInWords = (card) => card[0].replace("T", "10");
const cardsInWords = (cards) => cards.map((card) => rankInWords(card) + SUITS[card[1]]).join(" ");
const who = ({ player, spot }) =>
  player + ({ 2: " (spot 2)", dealer: " (for the dealer)" }[spot] ?? "");
const netsInWords = (seats) =>
  seats.map((seat) => `${who(seat)} ${money(seat.net, true)}`).join(", ");

function drawCards(cards) {
  const drawCard = (card) =>
    tag(
      "dh".includes(card[1]) ? "div.card.red" : "div.card",
      tag("b", rankInWords(card)),
      `${SUITS[card[1]]}\ufe0e`,
    );
  return tag("div.cards", cards.map(drawCard));
}

function resultInWords({ status, cards, rules }) {
  if (status === "void")
    return "The hand was voided: nobody wins or loses, and every stake goes back.";
  if (status !== "settled") return "The hand was still in play.";
  const spread = spreadOf(cards);
  const dealt =
    { [PAIR]: "A pair", [CONSECUTIVE]: "Consecutive cards" }[spread] ?? `A spread of ${spread}`;
  const pays = `pays ${multipleOf(rules, cards)} to 1`;
  return {
    win: `${dealt}. The third card falls between, so the hand wins and ${pays}.`,
    loss: `${dealt}. The third card does not fall strictly between, so the hand loses.`,
    trips: `Three of a kind, which ${pays}.`,
    push: `${dealt}, and a push: each ante goes back.`,
  }[outcomeOf(cards)];
}

function eventInWords(event) {
  const amount = money(event.amount ?? 0);
  const reason = event.reason ? ` (${event.reason})` : "";
  switch (event.type) {
    case "HandOpened":
      return `Hand opened, ${event.commitment ? "seed committed" : "physical cards"}`;
    case "AntePlaced":
    case "SpotAntePlaced":
      return `${who(event)} ${event.amount ? `antes ${amount}` : "takes back the ante"}`;
    case "CardsDealt":
      return `Dealt ${cardsInWords(event.cards)}`;
    case "CardsRetyped":
      return `Retyped as ${cardsInWords(event.cards)}; was ${cardsInWords(event.before)}${reason}`;
    case "Raised":
      return `${who(event)} raises ${amount}`;
    case "RaiseWithdrawn":
      return `${who(event)} takes back the raise of ${amount}`;
    case "ThirdCardDrawn":
      return `Third card ${cardsInWords([event.card])}`;
    case "Settled":
      return `Settled, ${event.outcome}: ${netsInWords(event.seats)}`;
    case "HandCorrected":
      return `Corrected to ${cardsInWords(event.cards)}, ${event.outcome}: ${netsInWords(event.seats)}${reason}`;
    case "HandVoided":
      return `Voided${reason}`;
    case "DisputeOpened":
      return `${event.player} claims ${amount}: ${event.claim}`;
    case "DisputeResolved":
      return `Ruling: ${event.ruling}${reason}`;
    case "Adjusted":
      return `Adjustment for ${event.player}: ${money(event.amount, true)}${reason}`;
    case "Owed":
      return `${event.player} ${event.amount > 0 ? "is owed" : "owes"} ${money(Math.abs(event.amount))}`;
    case "Mispaid":
      return `${event.player} was handed ${money(Math.abs(event.amount))} too ${event.amount > 0 ? "little" : "much"}${reason}`;
    case "Irregularity":
      return event.detail;
    case "FindingAccepted":
      return `The house accepted a fault in record ${event.position}${reason}: ${Object.values(event.findings).join(" ")}`;
  }
  const [first, ...others] = event.type.split(/(?=[A-Z])/);
  return `${first} ${others.join(" ").toLowerCase()}${reason}`;
}

function rulesInWords(rules) {
  return (
    `${rules.decks} deck${rules.decks > 1 ? "s" : ""} of ${rules.cards} cards, ante ${money(rules.min_ante)} to ` +
    `${money(rules.max_ante)}, raise ${rules.raises === "equal" ? "equal to" : "up to"} the ante, ` +
    `spreads pay ${rules.pays.join("-")}, three of a kind ${rules.trips_pay}`
  );
}

/** The house's time zone, if this browser knows it. */
function zoneOf(house) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: house.timezone }).resolvedOptions().timeZone;
  } catch {
    return "UTC";
  }
}

// Swedish writes a date and a time as ISO 8601 does.
const timeInWords = (instant, timeZone) => new Date(instant).toLocaleString("sv", { timeZone });

function drawHand({ hand, story }, house) {
  const seats = hand.seats.length ? hand.seats : payouts(hand.antes, hand.raises, 0);
  const result = (seat) =>
    ({ settled: money(seat.net, true), void: "returned" })[hand.status] ?? "in play";
  const bets = seats.map((seat) => [
    who(seat),
    money(seat.ante),
    seat.raised ? money(seat.raised) : "none",
    result(seat),
  ]);
  const events = story.map(({ at, paper, by, approver, event, position }) => [
    tag("time", timeInWords(paper?.at ?? at, zoneOf(house))),
    tag("span.id", by),
    eventInWords(event) +
      (approver ? `; approved by ${approver}` : "") +
      (paper ? "; from paper" : ""),
    String(position),
  ]);
  return tag(
    "section",
    tag("h2", `Hand ${hand.id}`),
    tag("div.deal", drawCards(hand.cards), tag("p", resultInWords(hand))),
    drawTable(["Player", "Ante", "Raise", `Result, ${house.currency}`], bets, 1),
    drawTable([`Time, ${zoneOf(house)}`, "By", "Event", "Record"], events, 3),
    drawFacts({
      Rules: rulesInWords(hand.rules),
      Commitment: hand.commitment && tag("code", hand.commitment),
      Cut: hand.cut,
      Seed: hand.commitment && (hand.seed ? tag("code", hand.seed) : "Not revealed"),
    }),
  );
}

function drawDays({ days, house, findHand }) {
  const shown = (name, total) =>
    total === null ? "not counted" : name === "hands" ? number(total) : money(total);
  const head = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const drawTotals = (names) =>
    drawTable(
      [house.currency, ...names.map(head)],
      days.map(({ day, totals }) => [
        tag("time", day),
        ...names.map((name) => shown(name, totals[name])),
      ]),
      1,
    );
  // All the totals side by side would be wider than a sheet of paper.
  const names = Object.keys(days[0].totals);
  const half = Math.ceil(names.length / 2);
  const [id, found] = [tag("input"), tag("div")];
  const form = tag("form.search", tag("label", "Hand, like T1-42", id), tag("button", "Show"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const replayed = await findHand(id.value.trim());
    found.replaceChildren(
      replayed ? drawHand(replayed, house) : tag("p", "No such hand is in this bundle."),
    );
  });
  return tag(
    "section",
    tag("h2", "The totals, worked out again"),
    tag("div.days", drawTotals(names.slice(0, half)), drawTotals(names.slice(half))),
    form,
    found,
  );
}

function notProved({ hand, story, accepted, trust, inEarlierCheckpoint, given }) {
  const faults = (accepted ?? story).filter(({ event }) => event.type === "FindingAccepted");
  return [
    ...faults.map(
      ({ event }) => `That the house's own audit finds its log sound. ${eventInWords(event)}`,
    ),
    trust !== "witnessed" &&
      !inEarlierCheckpoint &&
      "That the records are as old as they say. A witness's key shows that.",
    "That no later correction or void exists. Only an audit of the whole log shows that.",
    "That the bets, counts and physical cards were those on the table: they are as the house entered them.",
    hand?.onPaper &&
      "That the bets were within the table's limits: the hand was copied from paper.",
    hand?.commitment &&
      !hand.seed &&
      "That the cards came from the seed: it has not been revealed.",
    hand?.commitment &&
      "That the house did not pick the seed, unless a player chose the cut after seeing the commitment.",
    given.commitment && shortCommitment(given.commitment),
    !hand &&
      "That the opening bankrolls were right, and that each record kept the rules on funds, duties, dates and settings.",
  ];
}

function drawVerification(checked) {
  const { faults, doubts, trust, fixedBy, hand, house } = checked;
  const messages = (findings) => findings.slice(0, MOST_FINDINGS).map(({ message }) => message);
  if (faults.length)
    return [drawVerdict("failed", "Failed. Do not rely on this file.", messages(faults))];
  const agrees = hand
    ? `The cards and payouts of ${hand.id} follow from its records and the table's rules.`
    : `No record is missing. Every hand (${number(checked.hands)} in all) follows the rules, and so do the totals.`;
  const fixed = fixedBy && `It was fixed by ${timeInWords(fixedBy, "UTC")} UTC, as witnessed.`;
  const kept = checked.inEarlierCheckpoint && "It was already in the checkpoint given.";
  return [
    doubts.length
      ? drawVerdict(
          "doubted",
          "Not verified. Trust: none.",
          messages(doubts),
          "The records agree only with themselves.",
        )
      : drawVerdict(
          "sound",
          `Verified. Trust: ${trust}.`,
          "It is signed by the key given.",
          fixed,
          kept,
          agrees,
        ),
    hand ? drawHand(checked, house) : drawDays(checked),
    tag("h2", "What this does not prove"),
    drawList(notProved(checked)),
    drawFacts({
      "Signed by": tag("code", checked.key.text),
      "Signed log": `${number(checked.size)} records`,
    }),
  ];
}
