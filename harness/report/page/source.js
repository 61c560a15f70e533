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
    const rows = numbers.flatMap((number, index) => {
        const shaded = number >= first.line && number <= last.line;
        const tags = [number === first.line && labels[0], number === last.line && labels[1]];
        const row = make(shaded ? "div.line.window" : "div.line", [
            make("span.tag", [tags.filter(Boolean).join(" ")]),
            make("span.number", [String(number)]),
            make("code", [lines[number]]),
        ]);

        const afterGap = index > 0 && number > numbers[index - 1] + 1;
        return afterGap ? [make("div.line", ["⋮"]), row] : row;
    });

    return first.source !== "" && make("div.listing", rows);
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
function drawStrip({ points, failing = [], partial, findings }) {
    const count = failing.reduce((sum, [first, last]) => sum + last - first + 1, 0);
    const ranges = failing.map(([first, last]) => {
        const range = make("span.failing", [], { title: `points ${first} to ${last}` });

        range.style.left = `${(100 * first) / points}%`;
        range.style.width = `${(100 * (last - first + 1)) / points}%`;
        return range;
    });
    const faultless = findings.every((finding) => finding.condition);
    const rest = partial ? "were not seen to fail" : faultless ? "are safe" : "add no other fault";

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
