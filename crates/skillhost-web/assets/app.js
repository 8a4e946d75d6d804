// @ts-check
// The server renders everything. This script sends forms, and puts the answers in their place.
// A refused form is never rendered again, so it keeps what was typed, a chosen file included.

const STOPPED = "skillhost is not answering. Run “skillhost ui” again, and open the new address.";
const TYPING_PAUSE_MS = 180;
const PROGRESS_POLL_MS = 150;

let hasUnsavedText = false;

/** @param {string} html @returns {Document} */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** @param {string} className @param {string} role @param {string} text @returns {HTMLElement} */
const note = (className, role, text) =>
  Object.assign(document.createElement("div"), { className, role, textContent: text });

/** @param {HTMLFormElement} form @param {HTMLElement | null} [submitter] @returns {URLSearchParams} */
const fieldsOf = (form, submitter) =>
  new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, `${value}`]));

/** @param {HTMLFormElement} form @returns {URL} */
const targetOf = (form) => new URL(form.getAttribute("action") ?? "", document.baseURI);

/** @type {Map<string, AbortController>} */
const pending = new Map();

/**
 * Replaces the element with this id by the one in the server's answer. The last request wins.
 * @param {string} id @param {URL | string} url @param {RequestInit} [request]
 */
async function swap(id, url, request) {
  const controller = new AbortController();
  pending.get(id)?.abort();
  pending.set(id, controller);
  document.getElementById(id)?.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(url, { ...request, signal: controller.signal });
    const answer = parse(await response.text());
    const content = answer.getElementById(id) ?? answer.querySelector("main") ?? answer.body;
    const focused = document.activeElement?.id;
    document.getElementById(id)?.replaceChildren(...content.childNodes);
    if (focused) document.getElementById(focused)?.focus();
  } catch {
    if (controller.signal.aborted) return;
    document.getElementById(id)?.prepend(note("problem", "alert", STOPPED));
  }
  document.getElementById(id)?.removeAttribute("aria-busy");
  loadSlowParts();
}

/** Fills in the parts of a page that wait for the network. */
function loadSlowParts() {
  for (const part of document.querySelectorAll("[data-load]")) {
    const url = part.getAttribute("data-load") ?? "";
    part.removeAttribute("data-load");
    swap(part.id, url);
  }
}

/** Shows what the server is fetching, until the element is removed. @param {HTMLElement} progress */
async function follow(progress) {
  while (progress.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_POLL_MS));
    const text = await fetch("progress").then((response) => response.text(), () => "");
    if (text) progress.textContent = text;
  }
}

/** @param {HTMLFormElement} form @param {string | undefined} name @param {Node[]} message */
function showProblem(form, name, message) {
  const problem = note("problem", "alert", "");
  problem.append(...message);
  const field = name && form.querySelector(`.field [name="${name}"]`);
  if (!(field instanceof HTMLElement)) return form.append(problem);
  problem.id = `${field.id}-problem`;
  field.after(problem);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-errormessage", problem.id);
  field.focus();
  problem.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
async function act(form, submitter) {
  if (form.ariaBusy) return;
  const body = form.enctype === "multipart/form-data" ? new FormData(form) : fieldsOf(form, submitter);
  form.querySelector(".problem")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  form.ariaBusy = "true";
  const progress = note("progress", "status", form.dataset.progress ?? "");
  if (form.dataset.progress) follow(form.appendChild(progress));
  try {
    const response = await fetch(targetOf(form), { method: "POST", body });
    /** @type {{ go?: string, field?: string, problem?: string }} */
    const { go, field, problem } = await response.json();
    if (problem) return showProblem(form, field, [...parse(problem).body.childNodes]);
    hasUnsavedText = false;
    if (go) return location.assign(new URL(go, document.baseURI));
    await swap("main", location.href);
    document.querySelector("#notice")?.scrollIntoView({ block: "nearest" });
  } catch {
    showProblem(form, undefined, [new Text(STOPPED)]);
  } finally {
    form.ariaBusy = null;
    progress.remove();
  }
}

/** Brings up to date the element that a form's `data-updates` names. @param {HTMLFormElement} form */
function update(form) {
  const { updates = "", preview } = form.dataset;
  if (preview) return swap(updates, preview, { method: "POST", body: fieldsOf(form) });
  const url = targetOf(form);
  url.search = `${new URLSearchParams([...fieldsOf(form)].filter(([, value]) => value))}`;
  history.replaceState(null, "", url);
  return swap(updates, url);
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.submitter?.getAttribute("formmethod") === "dialog") return;
  event.preventDefault();
  if (form.method === "post") act(form, event.submitter);
  else update(form);
});

let typing = 0;
document.addEventListener("input", (event) => {
  const { form } = /** @type {HTMLInputElement} */ (event.target);
  if (!form?.dataset.updates) return;
  hasUnsavedText ||= Boolean(form.dataset.preview);
  clearTimeout(typing);
  typing = setTimeout(() => form.isConnected && update(form), Number(form.dataset.pause ?? TYPING_PAUSE_MS));
});

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-opens]");
  const target = document.getElementById(button?.getAttribute("data-opens") ?? "");
  if (target instanceof HTMLDialogElement) target.showModal();
  else target?.focus();
});

document.addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey;
  const search = document.querySelector("input[type=search]");
  const editor = document.querySelector("form[data-preview]");
  if (event.key === "/" && !isTyping && !hasModifier && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.select();
    search.focus();
  } else if (event.key === "s" && hasModifier && editor instanceof HTMLFormElement) {
    event.preventDefault();
    editor.requestSubmit();
  }
});

window.addEventListener("beforeunload", (event) => {
  if (hasUnsavedText) event.preventDefault();
});

loadSlowParts();
