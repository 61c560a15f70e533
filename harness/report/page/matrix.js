// @ts-check
// Loops against scenarios. The longer list runs down the page.

/**
 * @callback Choose
 * @param {HTMLElement} chosen  A cell's button, or a heading's.
 * @param {boolean} toggle  Add to what is shown, or take from it, and do not replace it.
 * @returns {void}
 */

/**
 * @param {"loop" | "scenario"} field
 * @param {number[]} indices
 * @returns {Map<string, number[]>}
 */
function groupBy(field, indices) {
    /** @type {Map<string, number[]>} */
    const groups = new Map();

    for (const index of indices) {
        const name = picture.results[index][field];
        if (!groups.get(name)?.push(index)) groups.set(name, [index]);
    }
    return groups;
}

/**
 * @param {Result} result
 * @returns {boolean}
 */
function needsAttention(result) {
    return result.verdict !== "pass" && result.verdict !== "skip";
}

/**
 * @param {Result} result
 * @returns {boolean}
 */
function failsTheRun(result) {
    return needsAttention(result) && result.verdict !== "accepted";
}

/**
 * @param {number} index
 * @returns {HTMLElement}
 */
function drawCell(index) {
    const { loop, scenario, verdict, findings } = picture.results[index];
    const kinds = [...new Set(findings.map((finding) => finding.kind))];
    const label = `${loop}, ${scenario}: ${[verdictWords(verdict), ...kinds].join(", ")}`;

    return make(`button.${verdict}`, [GLYPHS[verdict]], {
        "data-result": String(index),
        "aria-label": label,
        title: label,
        tabindex: "-1",
    });
}

/**
 * A heading stands for its whole row or column.
 * @param {"loop" | "scenario"} field
 * @param {string} name
 * @param {"row" | "col"} scope
 * @returns {HTMLElement}
 */
function drawHeading(field, name, scope) {
    const attributes = { "data-address": addressOf([[field, name]]), title: name, tabindex: "-1" };

    return make("th", [make("button", [name], attributes)], { scope });
}

/**
 * The table is one stop for the Tab key, and the arrow keys move within it.
 * @param {HTMLTableElement} table
 * @param {Choose} choose
 * @returns {void}
 */
function operateMatrix(table, choose) {
    /** @type {(down: number, across: number) => (event: Event) => void} */
    const move = (down, across) => (event) => {
        const cell = /** @type {HTMLElement} */ (event.target).closest("td, th");
        let column = /** @type {HTMLTableCellElement} */ (cell).cellIndex;
        let row = /** @type {HTMLTableRowElement} */ (cell?.parentElement).rowIndex;
        let next;

        do next = table.rows[(row += down)]?.cells[(column += across)];
        while (next && !next.firstChild);
        next?.querySelector("button")?.focus();
    };
    /** @type {(event: MouseEvent | KeyboardEvent) => void} */
    const open = (event) => {
        if (event.target instanceof HTMLButtonElement) choose(event.target, event.shiftKey);
    };

    table.querySelector("td button")?.setAttribute("tabindex", "0");
    table.addEventListener("focusin", (event) => {
        table.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
        /** @type {HTMLElement} */ (event.target).tabIndex = 0;
    });
    table.addEventListener("click", open);
    bindKeys(table, {
        ArrowUp: move(-1, 0),
        ArrowDown: move(1, 0),
        ArrowLeft: move(0, -1),
        ArrowRight: move(0, 1),
        Enter: open,
    });
}

/**
 * @param {boolean} onlyProblems  Leave out rows and columns in which all is well.
 * @param {Choose} choose
 * @returns {HTMLElement}
 */
function drawMatrix(onlyProblems, choose) {
    const all = [...picture.results.keys()];
    /** @type {["scenario", "loop"] | ["loop", "scenario"]} */
    const [down, across] =
        groupBy("scenario", all).size >= groupBy("loop", all).size
            ? ["scenario", "loop"]
            : ["loop", "scenario"];
    const [rows, columns] = [down, across].map((field) =>
        [...groupBy(field, all)].filter(
            ([, indices]) =>
                !onlyProblems || indices.some((at) => needsAttention(picture.results[at])),
        ),
    );
    const headings = columns.map(([name]) => drawHeading(across, name, "col"));
    const body = rows.map(([name, indices]) => {
        const cells = groupBy(across, indices);

        return make("tr", [
            drawHeading(down, name, "row"),
            ...columns.map(([column]) => make("td", cells.get(column)?.map(drawCell))),
        ]);
    });
    const table = make(columns.length > 10 ? "table.wide" : "table", [
        make("thead", [make("tr", [make("td"), ...headings])]),
        make("tbody", body),
    ]);

    table.classList.toggle("turned", columns.length > 1);
    operateMatrix(/** @type {HTMLTableElement} */ (table), choose);
    return table;
}
