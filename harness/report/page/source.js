// @ts-check
// Where a failure lies: in the source, and among the points.

/**
 * @param {Place} place
 * @returns {string} The place without its folders.
 */
function shortPlace(place) {
    return place.where.replace(/^.*\//, "");
}

/**
 * @param {string} label
 * @param {Place} place
 * @returns {HTMLElement}
 */
function drawCaption(label, place) {
    const caption = make("div", [`${label} `, make("code", [shortPlace(place)])], {
        title: place.where,
    });

    if (place.inner) {
        caption.append(", within it at ", make("code", [shortPlace(place.inner)]));
        caption.title += `\n${place.inner.where}: ${place.inner.source}`;
    }
    if (!place.source && place.syscall) caption.append(`; nearest call: ${place.syscall}`);
    return caption;
}

/**
 * Shades from one place to the other, which is later in the same file or is the same.
 * @param {Place} first
 * @param {Place} last
 * @param {[string, string]} labels
 * @returns {HTMLElement | false}
 */
function drawListing(first, last, labels) {
    const context = 3;
    /** @type {Record<number, string>} */
    const lines = {
        [first.line]: first.source,
        [last.line]: last.source,
        ...picture.sources[first.file],
    };
    const numbers = Object.keys(lines)
        .map(Number)
        .filter((number) => number >= first.line - context && number <= last.line + context);
    const indents = numbers.map((number) => lines[number].search(/\S/)).filter((at) => at >= 0);
    const indent = Math.min(...indents);
    const rows = numbers.flatMap((number, index) => {
        const shaded = number >= first.line && number <= last.line;
        const tags = [number === first.line && labels[0], number === last.line && labels[1]];
        const row = make(shaded ? "div.line.window" : "div.line", [
            make("span.tag", [tags.filter(Boolean).join(" ")]),
            make("span.number", [String(number)]),
            make("code", [lines[number].slice(indent)]),
        ]);

        const afterGap = index > 0 && number > numbers[index - 1] + 1;
        return afterGap ? [make("div.line", ["⋮"]), row] : row;
    });

    const listing = make("div.listing", [make("div", rows)], { tabindex: "0" });

    // Here the left and right keys scroll a long line, and do not change the timeline.
    listing.addEventListener("keydown", (event) => {
        if (event.key === "ArrowLeft" || event.key === "ArrowRight") event.stopPropagation();
    });
    return first.source !== "" && listing;
}

/**
 * A window that runs backwards, round a loop or into another file, is shown by its two ends.
 * @param {Finding} finding
 * @returns {Child[]}
 */
function drawSource({ place, after, before }) {
    if (!after || !before) {
        const only = place ?? after ?? before;
        return only ? [drawCaption("at", only), drawListing(only, only, ["here", ""])] : [];
    }
    if (after.file === before.file && after.line <= before.line)
        return [
            drawCaption("after", after),
            drawCaption("before", before),
            drawListing(after, before, after.line < before.line ? ["after", "before"] : ["in", ""]),
        ];
    return [
        drawCaption("after", after),
        drawListing(after, after, ["after", ""]),
        drawCaption("before", before),
        drawListing(before, before, ["before", ""]),
    ];
}

/**
 * Failing points are taller and hatched, and never too thin to see.
 * @param {Result} result
 * @returns {HTMLElement | false}
 */
function drawStrip({ points, failing = [], partial, replayed, findings }) {
    const count = failing.reduce((sum, [first, last]) => sum + last - first + 1, 0);
    const ranges = failing.map(([first, last]) => {
        const range = make("span.failing", [], { title: `points ${first} to ${last}` });

        range.style.left = `${(100 * first) / points}%`;
        range.style.width = `${(100 * (last - first + 1)) / points}%`;
        return range;
    });
    const faultless = findings.every((finding) => finding.condition);
    const deeper = findings.some((finding) => finding.events > 1);
    let rest = faultless ? "are safe" : "add no other fault";

    if (deeper) rest = "fail only with a further timed event, if at all";
    if (partial) rest = "were not seen to fail";
    if (replayed) return make("p.points", ["This is one run, replayed. No other point was tried."]);
    // The strip shows what one timed event does, so it would be clean above such a failure.
    if (count === 0 && findings.length > 0)
        return (
            findings.every((finding) => finding.events > 1) &&
            make("p.points", ["This failure takes more than one timed event."])
        );

    return (
        points > 0 &&
        make("figure.points", [
            make("div.strip", ranges, { title: "Where one timed event can land, in order" }),
            make("figcaption", [
                count > 0 && make("span.key.failing"),
                count > 0 && `${count.toLocaleString("en")} points fail\u2003`,
                make("span.key"),
                `${(points - count).toLocaleString("en")} points ${rest}`,
            ]),
        ])
    );
}
