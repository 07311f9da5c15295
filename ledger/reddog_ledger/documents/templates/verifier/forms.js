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
    const drawn = await work(progress).catch((error) => {
      const advice = "It needs a browser from 2025 or later, opened on this file or over HTTPS.";
      const cause =
        error instanceof BadInput
          ? [error.message]
          : [`This page stopped: ${error.message}`, advice];
      return [drawVerdict("failed", "Not checked.", cause)];
    });
    if (turn !== latest) return;
    output.replaceChildren(...drawn);
    output.ariaBusy = "false";
  };
}

const checkFile = answerIn(field("verification"), async (progress) => {
  const [file] = field("file").files;
  const names = ["key", "witnesses", "checkpoint", "commitment"];
  const pasted = Object.fromEntries(names.map((name) => [name, field(name).value]));
  return file ? drawVerification(await verify(file, pasted, progress)) : [];
});

const checkShuffle = answerIn(field("shuffled"), async () => {
  const commitment = parseDigits(field("shown").value, "commitment");
  const seed = parseDigits(field("seed").value, "seed");
  if ((await commitmentTo(seed)) !== commitment) {
    return [
      drawVerdict(
        "failed",
        "The seed does not fit the commitment.",
        "Check both for a slip in typing.",
      ),
    ];
  }
  const cards = await shuffle(seed, field("cut").value, Number(field("decks").value));
  return [
    drawVerdict(
      "sound",
      "The seed fits the commitment.",
      "With this cut, these are the cards that it deals.",
    ),
    drawCards(spreadOf(cards) === CONSECUTIVE ? cards.slice(0, 2) : cards),
  ];
});

field("file-form").addEventListener("input", checkFile);
field("file-form").addEventListener("submit", (event) => event.preventDefault());
field("shuffle-form").addEventListener("submit", (event) => {
  event.preventDefault();
  checkShuffle();
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  field("file").files = event.dataTransfer.files;
  checkFile();
});
