// @ts-check
// The page: a matrix, and a panel for each chosen result. The address holds the choice.

const MOST_PANELS = 4;

const KEYS = [
    ["↑ ↓", "step"],
    ["n", "next timed event or fault"],
    ["← →", "other timelines"],
    ["Esc", "matrix"],
    ["Shift+click", "compare"],
];

const matrix = make("nav", [], { "aria-label": "Results" });
const panels = make("main");

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function drawFinding(finding) {
    return make("section.finding", [
        make("div.cause", [
            make("h3", [make("span.kind", [finding.kind]), " ", finding.message]),
            finding.condition && make("div.condition", [finding.condition]),
            ...drawSource(finding),
            finding.replay && make("code.replay", [`wakecheck replay ${finding.replay}`]),
        ]),
        drawTimeline(finding.timeline),
    ]);
}

/**
 * @param {Result} result
 * @returns {HTMLElement}
 */
function drawPanel(result) {
    const undisturbed = drawTimeline(result.timeline);
    const failed = result.findings.length > 0;

    return make("article", [
        make("h2", [badge(result.verdict), ` ${result.loop} `, make("small", [result.scenario])]),
        make("p.notes", [result.extent && make("b", [`${result.extent}\u2003`]), result.notes]),
        drawStrip(result),
        ...result.findings.map(drawFinding),
        failed && undisturbed
            ? make("details", [make("summary", ["The run with no timed event"]), undisturbed])
            : undisturbed,
    ]);
}

/** @returns {number[]} The results that the address names, or else the first worth a look. */
function chosenResults() {
    const named = (location.hash.match(/\d+/g) ?? []).map(Number);
    const known = named.filter((index) => index < picture.results.length);
    const first = Math.max(0, picture.results.findIndex(needsAttention));

    return known.length > 0 || picture.results.length === 0 ? known : [first];
}

/** @returns {void} */
function markChosen() {
    for (const cell of matrix.querySelectorAll("[aria-current]"))
        cell.removeAttribute("aria-current");
    for (const index of chosenResults())
        matrix.querySelector(`td [data-results="${index}"]`)?.setAttribute("aria-current", "true");
}

/** @returns {void} */
function showChosen() {
    const chosen = chosenResults();

    panels.replaceChildren(...chosen.map((index) => drawPanel(picture.results[index])));
    panels.classList.toggle("several", chosen.length > 1);
    markChosen();
}

/** @returns {void} */
function focusFirstTimeline() {
    /** @type {HTMLElement | null} */ (panels.querySelector(".timeline"))?.focus({
        preventScroll: true,
    });
}

/** @type {Choose} */
function choose(indices, toggle) {
    const shown = toggle ? chosenResults() : [];
    const kept = shown.filter((index) => !indices.includes(index));
    const added = indices.filter((index) => !shown.includes(index));

    history.replaceState(null, "", `#${[...kept, ...added].slice(-MOST_PANELS).join(",")}`);
    showChosen();
    if (!toggle) focusFirstTimeline();
}

/**
 * @param {number} direction
 * @returns {void}
 */
function focusNeighbour(direction) {
    const all = /** @type {NodeListOf<HTMLElement>} */ (
        panels.querySelectorAll(":not(details:not([open])) > .timeline")
    );
    const at = [...all].findIndex((timeline) => timeline.contains(document.activeElement));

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
    const filter = checkbox("only problems", false, (only) => {
        matrix.replaceChildren(drawMatrix(only, choose));
        markChosen();
    });
    const fold = checkbox("matrix", several, (shown) => (matrix.hidden = !shown));

    return make("header", [
        make("h1", [document.title]),
        make("span.summary", [picture.summary]),
        several && fold,
        several && picture.results.some(needsAttention) && filter,
        checkbox("dark", dark, (on) => document.documentElement.classList.toggle("dark", on)),
    ]);
}

/** @returns {HTMLElement} */
function drawFooter() {
    const verdicts = /** @type {Verdict[]} */ (Object.keys(GLYPHS));

    return make("footer", [
        ...KEYS.map(([key, meaning]) => make("span", [make("kbd", [key]), ` ${meaning}`])),
        make("span", ["▶ timed event"]),
        make("span", verdicts.map(badge)),
    ]);
}

bindKeys(panels, {
    ArrowLeft: () => focusNeighbour(-1),
    ArrowRight: () => focusNeighbour(1),
    Escape: () =>
        /** @type {HTMLElement | null} */ (
            matrix.querySelector("[aria-current]") ?? matrix.querySelector("td button")
        )?.focus(),
});
window.addEventListener("hashchange", showChosen);
document.body.append(drawHeader(), make("div.content", [matrix, panels]), drawFooter());
showChosen();
matrix.querySelector("[aria-current]")?.scrollIntoView({ block: "center", inline: "nearest" });
focusFirstTimeline();
