// Shows the answers behind a cell. Text from models and users only ever goes through textContent.
const dialog = document.getElementById("answers");
const PAGE = 25;
let data;

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== undefined) element.textContent = text;
  if (className) element.className = className;
  return element;
}

function passage(parent, title, text) {
  if (!text) return;
  add(parent, "h4", title);
  add(parent, "p", text, "passage").dir = "auto";
}

const shown = (score) => (score === null ? "no score" : String(Math.round(score * 100) / 100));

function matches(answer, wanted) {
  const instance = data.instances[answer.instance];
  const own = { ...instance, ...answer, judge: answer.verdicts.map((verdict) => verdict.judge) };
  own.people = answer.people.length ? "yes" : "no";
  return Object.entries(wanted).every(([key, values]) => [own[key]].flat().some((value) => values.includes(value)));
}

function fill(details, answer, instance) {
  passage(details, "Request", instance.request);
  passage(details, "Answer", answer.text);
  for (const verdict of answer.verdicts) {
    passage(details, `${verdict.judge}: ${shown(verdict.score)}`, verdict.reason || "No reason was given.");
  }
  passage(details, "People", answer.people.map(shown).join(", "));
  for (const later of answer.tries) {
    passage(details, `Try ${later.turn} (feedback: ${later.feedback}): ${shown(later.score)}`, later.text);
    passage(details, "The judge on that try", later.reason);
  }
  passage(details, "Reference", instance.reference);
  passage(details, "Rubric", instance.standard);
}

function list(body, answers, start) {
  for (const answer of answers.slice(start, start + PAGE)) {
    const instance = data.instances[answer.instance];
    const details = add(body, "details");
    const summary = add(details, "summary");
    add(summary, "b", shown(answer.score));
    add(summary, "bdi", answer.model + (answer.attempt ? ` (sample ${answer.attempt + 1})` : ""));
    add(summary, "bdi", instance.id, "soft");
    details.addEventListener("toggle", () => fill(details, answer, instance), { once: true });
    details.open = answers.length === 1;
  }
  if (start + PAGE >= answers.length) return;
  const more = add(body, "button", `Show more (${answers.length - start - PAGE} left)`);
  more.addEventListener("click", () => { more.remove(); list(body, answers, start + PAGE); });
}

document.addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  const cell = event.target.closest("[data-answers]");
  if (!cell) return;
  // Read on the first click, so that a large report still opens at once.
  data ??= JSON.parse(document.getElementById("answer-data").textContent);
  const wanted = JSON.parse(cell.dataset.answers);
  const answers = data.answers.filter((answer) => matches(answer, wanted));
  answers.sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  const names = Object.entries(wanted).map(([key, values]) => (key === "people" ? "scored by people" : values.join(", ")));
  dialog.querySelector("h2").textContent = names.join(" · ").slice(0, 120);
  const body = dialog.querySelector("div");
  body.replaceChildren();
  add(body, "p", `Answers: ${answers.length}, the lowest score first.`, "soft");
  list(body, answers, 0);
  dialog.showModal();
});
