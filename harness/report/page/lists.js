// @ts-check
// Many results at once: the totals of the whole report, and all of one loop or scenario.

/**
 * @param {Loop} loop
 * @returns {string}
 */
function loopTotals({ verdicts, coverage }) {
    return coverage ? `${verdicts}. The passes cover ${coverage}.` : `${verdicts}.`;
}

/**
 * @param {string} heading
 * @param {[Child[], Child[]][]} entries  Each is a term and what is said of it.
 * @returns {Child[]}
 */
function drawEntries(heading, entries) {
    const pairs = entries.flatMap(([term, words]) => [make("dt", term), make("dd", words)]);

    return entries.length > 0 ? [make("h2", [heading]), make("dl.entries", pairs)] : [];
}

/**
 * @param {Result} result
 * @param {boolean} ofLoop  The list is of one loop's results, and not of one scenario's.
 * @returns {[Child[], Child[]]}
 */
function resultEntry(result, ofLoop) {
    const name = ofLoop ? result.scenario : withVersion(result.loop, result.version);
    const findings = result.findings.map((finding) =>
        make("p", [
            link([finding.kind], resultsAddress([result], finding)),
            `: ${finding.message}`,
        ]),
    );

    return [
        [badge(result.verdict), " ", link([name], resultsAddress([result]))],
        [
            ofLoop && result.summary,
            ...findings,
            findings.length === 0 && make("p.notes", [result.notes]),
        ],
    ];
}

/** @returns {HTMLElement} */
function drawTotals() {
    const scenarios = [...groupBy("scenario", [...picture.results.keys()])];

    return make("div.list", [
        ...drawEntries(
            "What was covered",
            picture.loops.map((loop) => [
                [link([withVersion(loop.name, loop.version)], addressOf([["loop", loop.name]]))],
                [loopTotals(loop)],
            ]),
        ),
        ...drawEntries(
            "Scenarios",
            scenarios.map(([name, [first]]) => [
                [link([name], addressOf([["scenario", name]]))],
                [picture.results[first].summary],
            ]),
        ),
    ]);
}

/**
 * @param {View} view
 * @returns {HTMLElement}
 */
function drawList({ name, indices }) {
    const results = indices.map((index) => picture.results[index]);
    const ofLoop = results.every((result) => result.loop === name);
    const loop = picture.loops.find((each) => ofLoop && each.name === name);
    /** @type {(heading: string, some: Result[]) => Child[]} */
    const section = (heading, some) =>
        drawEntries(
            `${heading} (${some.length})`,
            some.map((result) => resultEntry(result, ofLoop)),
        );

    return make("div.list", [
        make("h2", [loop ? withVersion(loop.name, loop.version) : name]),
        make("p", [loop ? loopTotals(loop) : results[0].summary]),
        ...section("Problems", results.filter(needsAttention)),
        ...section(
            "Other results",
            results.filter((result) => !needsAttention(result)),
        ),
    ]);
}
