// The two forms. Findings travel in request bodies only, and never in an address or the browser's storage.

import { drawForecast, drawProbabilities, drawReasons, element } from "./draw.js";

const byId = id => document.getElementById(id);
const [answer, reasons, batch] = ["answer", "reasons", "batch"].map(byId);
// An input named "reset" or "querySelectorAll" would shadow the form's own member, so go through the document.
const controls = [...document.querySelectorAll("#patient [name]")];
let asking = new AbortController();

async function request(address, options) {
  const response = await fetch(address, options).catch(error => {
    throw error.name === "AbortError" ? error : new Error("The model did not answer. Is “carpal serve” still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The request was refused (${response.status}).`);
}

async function predict(row, explain, signal) {
  const body = JSON.stringify({ rows: [row], explain });
  const headers = { "Content-Type": "application/json" };
  return (await request("api/predict", { method: "POST", headers, body, signal })).json();
}

// A result never stays beside findings that it was not made from.
function forget() {
  asking.abort();
  answer.replaceChildren();
  reasons.replaceChildren();
  byId("waiting").hidden = false;
  byId("print").hidden = true;
}

function unmark(control) {
  control.removeAttribute("aria-invalid");
  control.closest(".field").querySelector(".note").replaceChildren();
}

function mark(remarks, invalid) {
  for (const { field, message } of remarks) {
    const control = controls.find(one => one.name === field);
    if (!control) continue;
    const note = control.closest(".field").querySelector(".note");
    note.textContent = message;
    note.classList.toggle("error", invalid);
    if (invalid) control.setAttribute("aria-invalid", true);
  }
}

const list = (remarks, kind) =>
  remarks.length ? element("ul", { class: kind }, remarks.map(({ message }) => element("li", {}, message))) : null;

async function showResult() {
  forget();
  controls.forEach(unmark);
  byId("waiting").hidden = true;
  const { signal } = (asking = new AbortController());
  const row = Object.fromEntries(
    controls.filter(one => one.type !== "radio" || one.checked).map(one => [one.name, one.value.trim() || null]));
  let place = answer;
  try {
    const reply = await predict(row, false, signal);
    const [found] = reply.predictions;
    if (found.errors.length) {
      mark(found.errors, true);
      answer.append(element("p", { class: "error" }, "No prediction."), list(found.errors, "errors"));
      (document.querySelector("[aria-invalid]") ?? byId("result-title")).focus();
      return;
    }
    mark(found.warnings, false);
    const warnings = list(found.warnings, "warnings");
    const drawn = found.probabilities
      ? [...drawProbabilities(found, reply), warnings]
      : [warnings, ...found.forecasts.map(forecast => drawForecast(forecast, reply.visit_unit))];
    answer.append(...drawn.filter(Boolean));
    byId("print").hidden = false;
    byId("result-title").focus({ preventScroll: true });
    if (answer.getBoundingClientRect().top < 0 || answer.getBoundingClientRect().top > innerHeight / 2) {
      byId("result").scrollIntoView();
    }
    if (!found.probabilities) return;
    place = reasons;
    reasons.append(element("p", { class: "hint" }, "Working out the reasons…"));
    reasons.replaceChildren(...drawReasons((await predict(row, true, signal)).predictions[0].reasons));
  } catch (error) {
    if (!signal.aborted) place.replaceChildren(element("p", { class: "error" }, error.message));
  }
}

async function downloadBatch() {
  const [file] = byId("file").files;
  const status = byId("batch-status");
  status.className = "";
  status.textContent = "Predicting…";
  try {
    if (file.size > batch.dataset.limit) {
      throw new Error(`The file is larger than ${batch.dataset.limit / 2 ** 20} MiB. Use “carpal predict” for it.`);
    }
    // The file's name may be a patient's, so it is not sent.
    const query = new URLSearchParams({
      out: byId("as-csv").checked ? "csv" : "xlsx",
      explain: byId("with-reasons")?.checked ?? false,
    });
    const headers = { "Content-Type": "application/octet-stream" };
    const response = await request(`api/batch?${query}`, { method: "POST", headers, body: file });
    const link = element("a", { href: URL.createObjectURL(await response.blob()), download: `predictions.${query.get("out")}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
    const [rows, refused] = ["Rows", "Refused"].map(name => Number(response.headers.get(`Carpal-${name}`)));
    const why = refused ? " The “warnings” column says why not the rest." : "";
    const assumed = decodeURIComponent(response.headers.get("Carpal-Assumed"));
    status.textContent = `Predicted ${rows - refused} of ${rows} rows.${why} ${assumed}`;
  } catch (error) {
    status.className = "error";
    status.textContent = error.message;
  }
}

document.addEventListener("submit", event => {
  event.preventDefault();
  (event.target === batch ? downloadBatch : showResult)();
});
document.addEventListener("input", ({ target }) => {
  if (!controls.includes(target)) return;
  forget();
  unmark(target);
});
document.addEventListener("reset", () => {
  forget();
  controls.forEach(unmark);
});
byId("print").addEventListener("click", () => print());
