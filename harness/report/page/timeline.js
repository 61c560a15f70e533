// @ts-check
// One run, as lanes that the reader steps through.

/** @type {Record<string, string>} */
const ROLE_MARKS = { step: "●", timed: "▶", fault: "✕", gap: "⋮" };

/**
 * A row has one cell, so its text may run on over the lanes to its right.
 * @param {Row} row
 * @param {string[]} lanes
 * @returns {HTMLElement}
 */
function drawRow(row, lanes) {
    const role = Object.hasOwn(ROLE_MARKS, row.role) ? row.role : "step";
    const text = role === "gap" && row.text === "..." ? "rows left out" : row.text;
    const element = make(
        `li.${role}`,
        [make("span.mark", [ROLE_MARKS[role]]), make("span.text", [text])],
        { title: row.lane },
    );

    element.style.setProperty("--lane", String(Math.max(0, lanes.indexOf(row.lane))));
    return element;
}

/**
 * @param {Row} row
 * @returns {HTMLElement[]}
 */
function drawState(row) {
    return /** @type {const} */ (["mask", "pending", "owed"]).map((name) => {
        const values = row[name] ?? [];
        // In older results a gap has no state of its own.
        const absent = row.role === "gap" ? "…" : "none";

        return make(`div.${name}.${values.length > 0 ? "some" : "none"}`, [
            make("dt", [name]),
            make("dd", [values.join(", ") || absent]),
        ]);
    });
}

/**
 * Makes the list end where the screen does. The page is scrolled only if that leaves too little,
 * because scrolling would move the step buttons from under the reader's finger.
 * @param {HTMLElement} timeline
 * @param {HTMLElement} list
 * @returns {void}
 */
function fitToScreen(timeline, list) {
    const leastRoom = 150;
    const frame = () => (timeline.closest("main") ?? document.body).getBoundingClientRect();
    const room = () => Math.min(frame().bottom, innerHeight) - list.getBoundingClientRect().top;

    if (room() < leastRoom || timeline.getBoundingClientRect().top < Math.max(frame().top, 0)) {
        list.style.removeProperty("--room");
        timeline.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    list.style.setProperty("--room", `${Math.max(room() - 2, leastRoom / 2)}px`);
}

/**
 * Scrolls the list alone, and only if the row is near its edge.
 * @param {HTMLElement} list
 * @param {HTMLElement} item
 * @returns {void}
 */
function reveal(list, item) {
    const heading = /** @type {HTMLElement} */ (list.firstChild).offsetHeight;
    const text = /** @type {HTMLElement} */ (item.lastChild);
    const spare = list.clientHeight - heading - item.offsetHeight;
    const margin = Math.max(0, Math.min(2 * item.offsetHeight, spare / 2));
    const most = item.offsetTop - heading - margin;

    list.scrollTop = Math.min(Math.max(list.scrollTop, most - spare + 2 * margin), most);
    list.scrollLeft = Math.min(
        text.offsetLeft,
        text.offsetLeft + text.offsetWidth - list.clientWidth,
    );
}

/**
 * @param {Timeline} timeline
 * @returns {HTMLElement | false}
 */
function drawTimeline({ lanes, rows: numbers }) {
    if (numbers.length === 0) return false;

    const rows = numbers.map((number) => picture.rows[number]);
    const notable = [...rows.keys()].filter((at) => ["timed", "fault"].includes(rows[at].role));
    const items = rows.map((row) => drawRow(row, lanes));
    const names = lanes.map((lane) => make("span", [lane]));
    const list = make("div.rows", [make("div.lanes", names), make("ol", items)], {
        tabindex: "0",
        role: "group",
        "aria-label": "Timeline: step with the arrow keys",
    });
    const state = make("dl.state");
    const counter = make("span.counter");
    const spoken = make("span.unseen");
    let current = 0;

    /** @type {(to: number) => void} */
    const step = (to) => {
        items[current].removeAttribute("aria-current");
        current = Math.max(0, Math.min(to, rows.length - 1));
        items[current].setAttribute("aria-current", "step");
        counter.textContent = `${current + 1} / ${rows.length}`;
        spoken.textContent = `${rows[current].lane}: ${rows[current].text}`;
        state.replaceChildren(...drawState(rows[current]));
        if (!element.isConnected) return;
        list.focus({ preventScroll: true });
        fitToScreen(element, list);
        reveal(list, items[current]);
    };
    const back = () => step(current - 1);
    const forward = () => step(current + 1);
    const controls = make("div.controls", [
        button("↑", back, { "aria-label": "Previous step", tabindex: "-1" }),
        button("↓", forward, { "aria-label": "Next step", tabindex: "-1" }),
        counter,
    ]);
    const element = make("div.timeline", [
        make("div.status", [controls, spoken, state], { "aria-live": "polite" }),
        list,
    ]);

    element.style.setProperty("--lanes", String(lanes.length));
    items.forEach((item, index) => item.addEventListener("click", () => step(index)));
    // A presenter's remote control sends Page Up and Page Down.
    bindKeys(element, {
        ArrowUp: back,
        PageUp: back,
        ArrowDown: forward,
        PageDown: forward,
        Home: () => step(0),
        End: () => step(rows.length - 1),
        n: () => step(notable.find((at) => at > current) ?? notable[0] ?? current),
    });

    // Open where it gets interesting. The list has no height until it is on the page.
    const timed = notable.find((at) => rows[at].role === "timed");
    step(timed ?? notable[0] ?? rows.findIndex((row) => row.owed?.length));
    queueMicrotask(() => (list.scrollTop = items[current].offsetTop - list.clientHeight / 3));
    return element;
}
