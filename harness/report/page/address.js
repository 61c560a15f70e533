// @ts-check
// The address says what is open. It holds names, so a link outlives the search that made the page:
// `#totals`, `#loop=pipe`, `#scenario=idle-signal`, or one or more pairs of a loop and a scenario.
// A single pair may be followed by `&finding=lost-wakeup.turn`.

const MOST_PANELS = 4;

/**
 * @typedef {object} View
 * @property {"totals" | "list" | "panels"} form
 * @property {number[]} indices  Into `Picture.results`.
 * @property {string} [name]  Of the loop or scenario that a list is for.
 * @property {string} [finding]
 * @property {boolean} [stale]  The address names something that this report lacks.
 */

/**
 * @param {[string, string][]} fields
 * @returns {string}
 */
function addressOf(fields) {
    return `#${new URLSearchParams(fields)}`.replaceAll("%2F", "/");
}

/**
 * @param {Result[]} results
 * @param {Finding} [finding]  Of the only result.
 * @returns {string}
 */
function resultsAddress(results, finding) {
    /** @type {[string, string][]} */
    const fields = [];

    for (const { loop, scenario } of results) fields.push(["loop", loop], ["scenario", scenario]);
    if (finding) fields.push(["finding", findingName(results[0], finding)]);
    return addressOf(fields);
}

/**
 * Lines move when the source is edited, so they are added only to tell two findings apart.
 * @param {Result} result
 * @param {Finding} finding
 * @returns {string}
 */
function findingName(result, finding) {
    /** @type {((each: Finding) => unknown[])[]} */
    const details = [
        (each) => [each.function],
        (each) => [each.function, (each.after ?? each.place)?.line, each.before?.line],
        (each) => [each.function, `number${result.findings.indexOf(each) + 1}`],
    ];
    const names = details.map((detail) => {
        /** @type {(each: Finding) => string} */
        const name = (each) => [each.kind, ...detail(each)].filter(Boolean).join(".");
        const alike = result.findings.filter((each) => name(each) === name(finding));

        return alike.length === 1 ? name(finding) : "";
    });

    return names.find(Boolean) ?? "";
}

/** @returns {View} The first problem; or else a lone scenario's results; or else the totals. */
function openingView() {
    const all = [...picture.results.keys()];
    const problem = picture.results.findIndex(failsTheRun);

    if (problem >= 0) return { form: "panels", indices: [problem] };
    if (all.length <= MOST_PANELS && groupBy("scenario", all).size === 1)
        return { form: "panels", indices: all };
    return { form: "totals", indices: [] };
}

/** @returns {View} */
function addressedView() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const [loops, scenarios] = [fields.getAll("loop"), fields.getAll("scenario")];
    const finding = fields.get("finding") ?? undefined;
    const all = [...picture.results.keys()];

    if (location.hash === "") return openingView();
    if (loops.length !== scenarios.length) {
        const name = loops[0] ?? scenarios[0];
        const indices = groupBy(loops.length > 0 ? "loop" : "scenario", all).get(name);

        if (indices)
            return { form: indices.length > MOST_PANELS ? "list" : "panels", indices, name };
    } else {
        const matches = loops.map((loop, at) => {
            const ofLoop = groupBy("loop", all).get(loop) ?? [];
            return groupBy("scenario", ofLoop).get(scenarios[at]) ?? [];
        });
        const indices = matches.flat();
        const first = picture.results[indices[0]];
        const stale =
            matches.some((match) => match.length === 0) ||
            (!!finding && !first?.findings.some((each) => findingName(first, each) === finding));

        if (first) return { form: "panels", indices, finding, stale };
    }
    return { form: "totals", indices: [], stale: !fields.has("totals") };
}

/**
 * @param {Child[]} children
 * @param {string} address
 * @returns {HTMLElement}
 */
function link(children, address) {
    return make("a", children, { href: address });
}
