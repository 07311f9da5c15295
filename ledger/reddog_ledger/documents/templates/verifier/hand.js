// The shuffle, the pay rules, and the replay of a hand from its records.

const RANKS = "23456789TJQKA";
const PAIR = -1;
const CONSECUTIVE = 0;
const SEATS = 7;

/** The top three cards by reddog-shuffle/1. The seed is in hex. */
async function shuffle(seed, cut, decks) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromHex(seed), hmac, false, ["sign"]);
  const words = [];
  let block = 0;
  async function nextWord() {
    if (!words.length) {
      const counter = fromHex((block++).toString(16).padStart(8, "0"));
      const message = join("reddog-shuffle/1\0", counter, cut.normalize("NFC"));
      const digest = new DataView(await crypto.subtle.sign("HMAC", key, message));
      for (let offset = 0; offset < 32; offset += 2) words.push(digest.getUint16(offset));
    }
    return words.shift();
  }
  const deck = [..."cdhs"].flatMap((suit) => [...RANKS].map((rank) => rank + suit));
  const shoe = Array(decks).fill(deck).flat();
  for (let i = 0; i < 3; i++) {
    const left = shoe.length - i;
    let word = await nextWord();
    while (word >= 65536 - (65536 % left)) word = await nextWord();
    const j = i + (word % left);
    [shoe[i], shoe[j]] = [shoe[j], shoe[i]];
  }
  return shoe.slice(0, 3);
}

const commitmentTo = async (seed) => toHex(await sha256(fromHex(seed)));
const rankOf = (card) => RANKS.indexOf(card[0]);
const spreadOf = ([first, second]) => Math.abs(rankOf(first) - rankOf(second)) - 1;

function outcomeOf(cards) {
  const [first, second, third] = cards.map(rankOf);
  if (spreadOf(cards) === CONSECUTIVE) return "push";
  if (first === second) return third === first ? "trips" : "push";
  return Math.min(first, second) < third && third < Math.max(first, second) ? "win" : "loss";
}

function multipleOf({ pays, trips_pay }, cards) {
  const win = pays[Math.min(spreadOf(cards), pays.length) - 1];
  return { push: 0, loss: -1, trips: trips_pay, win }[outcomeOf(cards)];
}

/** Bets are kept in maps, in the order in which they were made, under this key. */
const betOf = ({ player, spot }) => (spot ? `${player}/${spot}` : player);
const betsIn = (seats, field) => seats.map((seat) => [betOf(seat), seat[field]]);
const standing = (bets) => new Map([...new Map(bets)].filter(([, amount]) => amount));
const isOpen = (hand) => hand.status === "betting" || hand.status === "dealt";
const isDecided = ({ status, cards }) =>
  status === "dealt" && (cards.length > 2 || spreadOf(cards) === CONSECUTIVE);

function payouts(antes, raises, multiple) {
  return [...antes].map(([bet, ante]) => {
    const [player, spot] = bet.split("/");
    const raised = raises.get(bet) ?? 0;
    return { player, spot, ante, raised, net: (ante + raised) * multiple };
  });
}

function evolve(hand, event) {
  const withBet = (bets, amount) => standing([...bets, [betOf(event), amount]]);
  switch (event.type) {
    case "AntePlaced":
    case "SpotAntePlaced":
      return { ...hand, antes: withBet(hand.antes, event.amount) };
    case "CardsDealt":
      return { ...hand, status: "dealt", cards: event.cards };
    case "Raised":
      return { ...hand, raises: withBet(hand.raises, event.amount) };
    case "RaiseWithdrawn":
      return { ...hand, raises: withBet(hand.raises, 0) };
    case "CardsRetyped":
      return { ...hand, cards: event.cards };
    case "ThirdCardDrawn":
      return { ...hand, cards: [...hand.cards, event.card] };
    case "Settled":
      return { ...hand, status: "settled", seats: event.seats };
    case "HandCorrected": {
      const [antes, raises] = ["ante", "raised"].map((bet) => standing(betsIn(event.seats, bet)));
      return { ...hand, cards: event.cards, seats: event.seats, antes, raises };
    }
    case "HandVoided":
      return { ...hand, status: "void", seats: [] };
  }
  return hand;
}

/** Why the rules do not allow this event next, or nothing if they do. */
function faultIn(hand, event) {
  const { rules, status, cards, antes, raises, seed, shuffled } = hand;
  const isSeeded = rules.cards === "seeded";
  const isShowing = status === "dealt" && !isDecided(hand);
  const bet = betOf(event);
  const unless = (holds, fault) => (holds ? undefined : fault);
  const inTurn = (holds) => unless(holds, "it is out of turn");
  const gives = (fields) => {
    const wrong = Object.keys(fields).find((field) => !same(event[field], fields[field]));
    return wrong && `the rules give something else for its "${wrong}"`;
  };
  switch (event.type) {
    case "AntePlaced":
    case "SpotAntePlaced":
      return (
        inTurn(status === "betting") ??
        unless(event.amount || antes.has(bet), "there is no ante to take back") ??
        gives({ replaces: antes.get(bet) ?? 0 }) ??
        faultInBets(evolve(hand, event))
      );
    case "CardsDealt":
      return (
        inTurn(status === "betting" && antes.size) ??
        gives({ cut: isSeeded ? (rules.cuts && event.cut) || "" : null }) ??
        gives({ cards: shuffled?.slice(0, 2) ?? event.cards }) ??
        faultInShoe(rules, event.cards)
      );
    case "Raised":
      return (
        inTurn(isShowing) ??
        unless(event.amount && !raises.has(bet), "it is a second raise, or an empty one") ??
        faultInBets(evolve(hand, event))
      );
    case "RaiseWithdrawn":
      return inTurn(isShowing) ?? gives({ amount: raises.get(bet) });
    case "CardsRetyped":
      return (
        inTurn(isShowing && !isSeeded) ??
        unless(!same(event.cards, cards), "it changes nothing") ??
        gives({ before: cards }) ??
        faultInShoe(rules, event.cards) ??
        faultInBets(evolve(hand, event))
      );
    case "ThirdCardDrawn":
      return (
        inTurn(isShowing) ??
        gives({ card: shuffled?.[2] ?? event.card }) ??
        faultInShoe(rules, [...cards, event.card])
      );
    case "Settled":
      return inTurn(isDecided(hand)) ?? gives({ cards, seed, ...settlement(hand) });
    case "HandCorrected": {
      // A correction keeps the order of the seats, and adds any new one at the end.
      const places = [...antes.keys()].map((bet) => [bet, 0]);
      const corrected = evolve(hand, event);
      corrected.antes = standing([...places, ...corrected.antes]);
      const cardsDue = spreadOf(event.cards) === CONSECUTIVE ? 2 : 3;
      return (
        inTurn(status === "settled") ??
        unless(event.cards.length === cardsDue, "it has the wrong number of cards") ??
        unless(corrected.antes.size, "it leaves no ante") ??
        unless(!same([cards, hand.seats], [event.cards, event.seats]), "it changes nothing") ??
        faultInShoe(rules, event.cards) ??
        faultInBets(corrected) ??
        gives({
          before: hand.seats,
          cards: isSeeded ? cards : event.cards,
          ...settlement(corrected),
        })
      );
    }
    case "HandVoided": {
      const before = isOpen(hand) ? payouts(antes, raises, 0) : hand.seats;
      const fields = { was_settled: !isOpen(hand), before, seed, unrevealed: isSeeded && !seed };
      return inTurn(status !== "void") ?? gives(fields);
    }
  }
  return "it is no step of a hand";
}

function settlement({ rules, cards, antes, raises }) {
  return { outcome: outcomeOf(cards), seats: payouts(antes, raises, multipleOf(rules, cards)) };
}

function faultInShoe(rules, cards) {
  const isTooOften = (card) => cards.filter((other) => other === card).length > rules.decks;
  if (cards.some(isTooOften)) return "a card comes more often than the shoe holds it";
}

/** A bet for the dealer takes no seat, and may be as small as one chip. */
function faultInBets({ rules, onPaper, cards, antes, raises }) {
  const chip = Math.min(...rules.chips);
  const isForTheDealer = (bet) => bet.endsWith("/dealer");
  if ([...antes.keys()].filter((bet) => !isForTheDealer(bet)).length > SEATS) {
    return `it fills more than ${SEATS} seats`;
  }
  if (raises.size && spreadOf(cards) < 1) return "those cards allow no raise";
  if ([...raises.keys()].some((bet) => !antes.has(bet))) return "a raise has no ante";
  if (onPaper) return;
  for (const [bet, ante] of antes) {
    const raised = raises.get(bet) ?? ante;
    const least = isForTheDealer(bet) ? chip : rules.min_ante;
    if (ante < least || ante > rules.max_ante) return "an ante is outside the table's limits";
    if (ante % chip || raised % chip) return "a bet cannot be made from the table's chips";
    if (rules.raises === "equal" ? raised !== ante : raised > ante)
      return "a raise does not fit its ante";
  }
}

/** Play a hand again from its records, of which the first is its opening. */
async function replay(id, rules, records) {
  const [{ event: opened, paper }, ...steps] = records;
  const events = steps.map((record) => record.event);
  const { commitment } = opened;
  const findings = [];
  let seed = null;
  if ((rules.cards === "seeded") !== Boolean(commitment)) {
    findings.push(finding("bad_commitment", `The commitment of ${id} does not suit its table.`));
  } else if (commitment) {
    const end = events.find((e) => e.type === "Settled" || (e.type === "HandVoided" && e.seed));
    seed = end?.seed ?? null;
    if (end && !(seed && (await commitmentTo(seed)) === commitment)) {
      findings.push(
        finding("bad_commitment", `${id} does not reveal the seed that it was committed to.`),
      );
    }
  }
  const cut = events.find((event) => event.type === "CardsDealt")?.cut ?? "";
  const shuffled = seed && (await shuffle(seed, cut, rules.decks));
  let hand = { id, rules, commitment, seed, cut, shuffled, onPaper: Boolean(paper) };
  hand = { ...hand, status: "betting", cards: [], seats: [], antes: new Map(), raises: new Map() };
  let difference;
  for (const { position, event } of steps) {
    const fault = !difference && faultIn(hand, event);
    if (fault) difference = `In ${id}, record ${position} (${event.type}) is wrong: ${fault}.`;
    hand = evolve(hand, event);
  }
  const awaitsAPairsCard = commitment && hand.status === "dealt" && spreadOf(hand.cards) === PAIR;
  if (isDecided(hand) || awaitsAPairsCard) difference ??= `${id} stops in the middle of an action.`;
  if (difference) findings.push(finding("hand_differs", difference));
  return { hand, findings };
}

/** Check that a hand's records are whole, and replay them. `table` is the record of its rules. */
async function checkHand(id, records, table) {
  const [first] = records;
  if (!first) return { findings: [finding("missing_record", `No record of ${id} is here.`)] };
  const findings = [];
  if (first.event.type !== "HandOpened" || records.some(({ version }, i) => version !== i + 1)) {
    findings.push(finding("missing_record", `A record of ${id} is missing.`));
  }
  if (first.event.type !== "HandOpened") return { findings };
  const hasRules = table && setsRules(table) && table.event.table === id.replace(/-?[^-]*$/, "");
  if (!(hasRules && table.position < first.position)) {
    const message = `${id} names record ${first.event.rules} for its rules, which are not here.`;
    findings.push(finding("wrong_rules", message));
  }
  if (!hasRules) return { findings };
  const replayed = await replay(id, table.event.rules, records);
  return { hand: replayed.hand, findings: [...findings, ...replayed.findings] };
}

const setsRules = ({ event }) =>
  ["TableOpened", "RulesChanged", "TableClosed"].includes(event.type);
