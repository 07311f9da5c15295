// The totals of gaming days, worked out from their records.

const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);
/** A sum with an uncounted part is itself uncounted, and so is a sum of nothing. */
const countedSum = (amounts) => (amounts.length && !amounts.includes(null) ? sum(amounts) : null);
const sumOf = (seats, field) => sum(seats.map((seat) => seat[field]));

/** The seats that an event adds to the day's play (1), and those that it takes away (-1). */
function playIn(event) {
  if (event.type === "Settled") return [[1, event.seats]];
  if (event.type === "HandCorrected")
    return [
      [-1, event.before],
      [1, event.seats],
    ];
  return event.type === "HandVoided" && event.was_settled ? [[-1, event.before]] : [];
}

/** What an event adds to the players' bankrolls, as pairs of a kind and an amount. */
function gainsFrom(event) {
  const stakesBack = (seats) => ["stake", sumOf(seats, "ante") + sumOf(seats, "raised")];
  const results = playIn(event).flatMap(([sign, seats]) => {
    const tipped = seats.filter((seat) => seat.spot === "dealer" && seat.net > 0);
    const tips = sum(tipped.map((seat) => seat.ante + seat.raised + seat.net));
    return [
      ["result", sign * sumOf(seats, "net")],
      ["tip", -sign * tips],
    ];
  });
  switch (event.type) {
    case "AntePlaced":
    case "SpotAntePlaced":
      return [["stake", event.replaces - event.amount]];
    case "Raised":
      return [["stake", -event.amount]];
    case "RaiseWithdrawn":
      return [["stake", event.amount]];
    case "Settled":
      return [stakesBack(event.seats), ...results];
    case "HandVoided":
      return event.was_settled ? results : [stakesBack(event.before)];
    case "BoughtIn":
      return [["buy-in", event.amount]];
    case "CashedOut":
      return [["cash-out", -event.amount]];
    case "Tipped":
      return [["tip", -event.amount]];
    case "Adjusted":
      return [["adjustment", event.amount]];
    case "ChipsMoved":
      return [["chips", event.way === "in" ? event.amount : -event.amount]];
    case "Owed":
    case "Mispaid":
      return [["debt", -event.amount]];
    case "DebtPaid":
      return event.from_tray ? [["debt", event.amount]] : [];
    case "ChipsUnexplained":
      return [["unexplained", event.amount]];
    case "ChipsExplained":
      return [["unexplained", -event.amount]];
    case "Reversed":
      return gainsFrom(event.original).map(([kind, amount]) => [kind, -amount]);
  }
  return results;
}

class Totals {
  /** Running sums, by day and then by name. */
  #days = new Map();
  /** Each period of a table, by the position of the count that began it. */
  #periods = new Map();
  #periodEndedAt = new Map();
  #periodOfHand = new Map();
  #countsAtClose = new Map();

  take(record) {
    const { day, prior_day: isLate, event } = record;
    if (!this.#days.has(day)) this.#days.set(day, {});
    const sums = this.#days.get(day);
    const add = (name, amount) => (sums[name] = (sums[name] ?? 0) + amount);
    for (const [kind, amount] of gainsFrom(event)) {
      add("bankrolls", amount);
      if (kind === "stake") add("in_play", -amount);
      add(isLate ? `late ${kind}` : kind, amount);
    }
    for (const [sign, seats] of isLate ? [] : playIn(event)) {
      add("hands", sign);
      add("antes", sign * sumOf(seats, "ante"));
      add("raises", sign * sumOf(seats, "raised"));
    }
    this.#count(record);
  }

  #count({ position, stream, day, event }) {
    const change = (id, how) => this.#periods.has(id) && how(this.#periods.get(id));
    const tray = event.tray?.amount ?? null;
    if (event.type === "TableClosed" || event.type === "TrayCounted") {
      this.#periodEndedAt.set(position, event.period);
      change(event.period, (period) => (period.closer = tray));
    }
    if (event.type === "TableOpened" || event.type === "TrayCounted") {
      const slips = { fill: 0, credit: 0, drop: 0, boxes: 0 };
      this.#periods.set(position, { day: event.day, opener: tray, closer: null, win: 0, ...slips });
    }
    if (event.type === "TrayRecounted") {
      change(event.position, (period) => (period.opener = tray));
      change(this.#periodEndedAt.get(event.position), (period) => (period.closer = tray));
    }
    const [slip, sign] = event.type === "Reversed" ? [event.original, -1] : [event, 1];
    if (slip.type === "SlipEntered") {
      change(slip.period, (period) => {
        period[slip.kind] += sign * slip.count.amount;
        if (slip.kind === "drop") period.boxes += sign;
      });
    }
    if (slip.type === "DebtPaid" && slip.from_tray) {
      change(slip.from_tray.period, (period) => (period.win -= sign * slip.amount));
    } else if (slip.type === "DebtPaid" && Object.keys(slip.winnings).length) {
      // Winnings that a drawer pays count as a period in which nothing else happened.
      const paid = sign * sum(Object.values(slip.winnings));
      const slips = { fill: paid, credit: 0, drop: 0, boxes: 1 };
      this.#periods.set(position, { day, opener: 0, closer: 0, win: -paid, ...slips });
    }
    if (event.type === "Owed" || event.type === "Mispaid")
      change(event.period, (period) => (period.win += event.amount));
    if (event.type === "PeriodMoved") change(event.period, (period) => (period.day = event.day));
    if (event.type === "Adjusted")
      change(event.from_tray?.period, (period) => (period.win -= event.amount));
    if (event.type === "HandOpened") this.#periodOfHand.set(stream, event.period);
    for (const [sign, seats] of playIn(event)) {
      const paidIn = event.from_tray?.period ?? this.#periodOfHand.get(stream);
      change(paidIn, (period) => (period.win -= sign * sumOf(seats, "net")));
    }
    if (event.type === "DayClosed") this.#countsAtClose.set(event.day, this.#counts(event.day));
  }

  #counts(day) {
    const periods = [...this.#periods.values()].filter((period) => period.day === day);
    const counted = countedSum(
      periods.map(({ opener, closer, fill, credit, drop, boxes }) =>
        opener === null || closer === null || !boxes
          ? null
          : closer + credit + drop - opener - fill,
      ),
    );
    return {
      drop: countedSum(periods.map((period) => (period.boxes ? period.drop : null))),
      counted_win: counted,
      over_short: counted === null ? null : counted - sumOf(periods, "win"),
    };
  }

  /** `before` is the DayClosed that comes before the bundle's days, if there is one. */
  of(day, before) {
    const own = (name) => this.#days.get(day)?.[name] ?? 0;
    const since = [...this.#days].filter(([other]) => (before?.day ?? "") < other && other <= day);
    const held = (name) =>
      (before?.totals[name] ?? 0) + sum(since.map(([, sums]) => sums[name] ?? 0));
    return {
      hands: own("hands"),
      antes: own("antes"),
      raises: own("raises"),
      win: -own("result"),
      prior_day_win: -own("late result"),
      ...this.#countsAtClose.get(day),
      buy_ins: own("buy-in"),
      cash_outs: -own("cash-out"),
      tips: -own("tip"),
      adjustments: own("adjustment"),
      bankrolls: held("bankrolls"),
      in_play: held("in_play"),
    };
  }
}
