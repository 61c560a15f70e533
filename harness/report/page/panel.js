// @ts-check
// One result in full.

/**
 * @param {string} name
 * @param {string} version
 * @returns {string}
 */
function withVersion(name, version) {
    return version ? `${name} ${version}` : name;
}

/**
 * @param {string} token
 * @returns {HTMLElement}
 */
function drawReplay(token) {
    const text = `wakecheck replay ${token}`;
    const command = make("code", [text], { tabindex: "0" });
    const outcome = make("span", [], { role: "status" });
    const copy = async () => {
        getSelection()?.selectAllChildren(command);
        try {
            await navigator.clipboard.writeText(text);
            outcome.textContent = "Copied";
        } catch {
            outcome.textContent = "Selected: press Ctrl+C";
        }
    };

    return make("div.replay", [
        make("div", ["To repeat this run: ", button("Copy", copy), outcome]),
        command,
    ]);
}

/**
 * @param {Result} result
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function drawFinding(result, finding) {
    const kind = link([finding.kind], resultsAddress([result], finding));
    const cause = make("div.cause", [
        make("h3", [make("span.kind", [kind]), " ", finding.message]),
        finding.accepted && make("p", [badge("accepted"), ` by the baseline: ${finding.accepted}`]),
        finding.condition && make("div.condition", [finding.condition]),
        ...drawSource(finding),
        finding.replay && drawReplay(finding.replay),
    ]);

    return make("section.finding", [cause, drawTimeline(finding.timeline)], {
        "data-name": findingName(result, finding),
        tabindex: "-1",
    });
}

/**
 * @param {Result} result
 * @returns {HTMLElement}
 */
function drawPanel(result) {
    const failed = result.findings.length > 0;
    // The run of a replay is the one that its finding already shows.
    const run = !(failed && result.replayed) && drawTimeline(result.timeline);
    const loop = withVersion(result.loop, result.version);
    const parts = [
        make("h2", [badge(result.verdict), ` ${loop} `, make("small", [result.scenario])]),
        result.summary && make("p.story", [result.summary]),
        make("p.notes", [result.extent && make("b", [`${result.extent}\u2003`]), result.notes]),
        drawStrip(result),
        ...result.findings.map((finding) => drawFinding(result, finding)),
        failed && run
            ? make("details", [make("summary", ["The run with no timed event"]), run])
            : run,
    ];

    return make("article", parts, { tabindex: "-1" });
}
