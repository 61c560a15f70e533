// @ts-check
// The page: a matrix, and beside it whatever the address names.

const KEYS = [
    ["↑ ↓", "step"],
    ["n", "next timed event or fault"],
    ["← →", "other timelines"],
    ["Esc", "matrix"],
    ["Shift+click", "compare"],
];

const matrix = make("nav", [], { "aria-label": "Results" });
const panels = make("main", [], { tabindex: "-1" });
const reportTitle = document.title;

/** The timelines that are not folded away. */
const TIMELINES = ":not(details:not([open])) > .timeline > .rows";
const STEP_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", "n"];

/** @returns {number[]} */
function openResults() {
    const { form, indices } = addressedView();

    return form === "panels" ? indices : [];
}

/** @returns {void} */
function markChosen() {
    for (const cell of matrix.querySelectorAll("[aria-current]"))
        cell.removeAttribute("aria-current");
    for (const index of openResults())
        matrix.querySelector(`[data-result="${index}"]`)?.setAttribute("aria-current", "true");
}

/**
 * @param {boolean} enter  Move the keyboard's focus to what is shown.
 * @returns {void}
 */
function showAddressed(enter) {
    const view = addressedView();
    const results = view.indices.map((index) => picture.results[index]);
    const only = results.length === 1 ? `${results[0].loop}, ${results[0].scenario}` : view.name;
    const stale = "This link names something that is not in this report.";

    panels.replaceChildren(
        view.form === "panels"
            ? make(results.length > 1 ? "div.several" : "div", results.map(drawPanel))
            : view.form === "list"
              ? drawList(view)
              : drawTotals(),
    );
    if (view.stale) panels.prepend(make("p.stale", [stale], { role: "alert" }));
    document.title = only ? `${only} – ${reportTitle}` : reportTitle;
    panels.scrollTo(0, 0);
    markChosen();

    const finding = [...panels.querySelectorAll("section")].find(
        (section) => section.dataset.name === view.finding,
    );
    const timeline = /** @type {HTMLElement | null} */ (
        (finding ?? panels).querySelector(TIMELINES)
    );

    if (!enter) return;
    // On a phone the whole page scrolls, and the panels lie below the matrix.
    if (location.hash) (finding ?? panels).scrollIntoView();
    (timeline ?? panels).focus({ preventScroll: true });
}

/** @type {Choose} */
function choose({ dataset }, toggle) {
    const index = Number(dataset.result);
    const shown = toggle ? openResults() : [];
    const indices = shown.includes(index) ? shown.filter((at) => at !== index) : [...shown, index];
    const results = indices.slice(-MOST_PANELS).map((at) => picture.results[at]);
    const address = dataset.address ?? (results.length > 0 ? resultsAddress(results) : "#totals");

    if (address !== location.hash) history.pushState(null, "", address);
    showAddressed(!toggle);
}

/**
 * Wherever the last click left the focus, a key that steps goes to the nearest timeline.
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function forwardStepKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const near = target.closest(".finding, details[open], article") ?? panels;
    const timeline = near.querySelector(TIMELINES);

    if (!timeline || !STEP_KEYS.includes(event.key) || target.closest("nav, .timeline")) return;
    if (!timeline.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
}

/**
 * @param {number} direction
 * @returns {void}
 */
function focusNeighbour(direction) {
    const all = /** @type {NodeListOf<HTMLElement>} */ (panels.querySelectorAll(TIMELINES));
    const at = [...all].findIndex((timeline) =>
        timeline.closest(".finding, details, article")?.contains(document.activeElement),
    );

    all[at + direction]?.focus();
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} apply  Called now, and at each change.
 * @returns {HTMLElement}
 */
function checkbox(label, checked, apply) {
    const box = /** @type {HTMLInputElement} */ (make("input", [], { type: "checkbox" }));

    box.checked = checked;
    box.addEventListener("change", () => apply(box.checked));
    apply(checked);
    return make("label", [box, label]);
}

/** @returns {HTMLElement} */
function drawHeader() {
    const dark = matchMedia("(prefers-color-scheme: dark)").matches;
    const several = picture.results.length > 1;
    // When every result is open already, the panels need the room more than the matrix does.
    const hasMore = openResults().length < picture.results.length;
    const filter = checkbox("only problems", false, (only) => {
        matrix.replaceChildren(drawMatrix(only, choose));
        markChosen();
    });
    const fold = checkbox("matrix", hasMore, (shown) => (matrix.hidden = !shown));

    return make("header", [
        make("h1", [reportTitle]),
        make("span.summary", [link([picture.summary], "#totals")]),
        make("div.options", [
            several && fold,
            several && picture.results.some(needsAttention) && filter,
            checkbox("dark", dark, (on) => document.documentElement.classList.toggle("dark", on)),
        ]),
    ]);
}

/** @returns {HTMLElement} */
function drawFooter() {
    const verdicts = [...new Set(picture.results.map((result) => result.verdict))];

    return make("footer", [
        ...KEYS.map(([key, meaning]) => make("span", [make("kbd", [key]), ` ${meaning}`])),
        make("span", ["▶ timed event"]),
        make("span", verdicts.map(badge)),
    ]);
}

bindKeys(panels, { ArrowLeft: () => focusNeighbour(-1), ArrowRight: () => focusNeighbour(1) });
bindKeys(document.body, {
    Escape: () => {
        if (matrix.hidden && picture.results.length > 1) document.querySelector("input")?.click();
        /** @type {HTMLElement | null} */ (
            matrix.querySelector("[aria-current]") ?? matrix.querySelector("td button")
        )?.focus();
    },
});
document.addEventListener("keydown", forwardStepKey);
history.scrollRestoration = "manual";
window.addEventListener("popstate", () => showAddressed(true));
document.body.append(drawHeader(), make("div.content", [matrix, panels]), drawFooter());
showAddressed(true);

const firstChosen = matrix.querySelector("[aria-current]")?.parentElement;
if (firstChosen)
    matrix.scrollTo(
        firstChosen.offsetLeft + 2 * firstChosen.offsetWidth - matrix.clientWidth,
        firstChosen.offsetTop - matrix.clientHeight / 2,
    );
