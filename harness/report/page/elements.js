// @ts-check
// The picture's types, and the one way in which elements are made. The scripts in this folder are
// joined into one, so they share a scope.
"use strict";

/**
 * @typedef {"pass" | "fail" | "skip" | "incomplete" | "error" | "accepted" | "strict"} Verdict
 * @typedef {{lane: string, text: string, role: string,
 *            mask?: string[], pending?: string[], owed?: string[]}} Row
 * @typedef {{lanes: string[], rows: number[]}} Timeline  Its rows index `Picture.rows`.
 * @typedef {{file: string, line: number, where: string, source: string, syscall: string,
 *            inner?: Place}} Place
 * @typedef {{kind: string, message: string, condition: string, replay: string,
 *            function: string, events: number, accepted: string,
 *            place?: Place, after?: Place, before?: Place, timeline: Timeline}} Finding
 * @typedef {{loop: string, scenario: string, verdict: Verdict, extent: string, notes: string,
 *            points: number, failing?: [number, number][], findings: Finding[],
 *            version: string, summary: string, partial: boolean, replayed: boolean,
 *            timeline: Timeline}} Result
 * @typedef {{name: string, version: string, verdicts: string, coverage: string}} Loop
 * @typedef {{summary: string, loops: Loop[], results: Result[], rows: Row[],
 *            sources: Record<string, Record<number, string>>}} Picture
 * @typedef {Node | string | false | undefined} Child
 */

/** @type {Picture} */
const picture = JSON.parse(document.getElementById("picture")?.textContent ?? "");

/**
 * Each verdict has a shape, so that nothing rests on colour.
 * @type {Record<Verdict, string>}
 */
const GLYPHS = {
    pass: "✓",
    fail: "✕",
    skip: "–",
    incomplete: "?",
    error: "!",
    accepted: "≈",
    strict: "⊘",
};

/**
 * Strings become text nodes and are never parsed. Absent children are left out.
 * @param {string} name  A tag, with any classes after dots.
 * @param {Child[]} children
 * @param {Record<string, string>} attributes
 * @returns {HTMLElement}
 */
function make(name, children = [], attributes = {}) {
    const [tag, ...classes] = name.split(".");
    const element = document.createElement(tag);

    element.classList.add(...classes);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    for (const child of children) if (child) element.append(child);
    return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 * @returns {HTMLElement}
 */
function button(label, action, attributes = {}) {
    const element = make("button", [label], attributes);

    element.addEventListener("click", action);
    return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} actions  By the name of the key.
 * @returns {void}
 */
function bindKeys(element, actions) {
    element.addEventListener("keydown", (event) => {
        if (event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
        event.preventDefault();
        actions[event.key](event);
    });
}

/**
 * @param {Verdict} verdict
 * @returns {string}
 */
function verdictWords(verdict) {
    return verdict === "strict" ? "strict skip" : verdict;
}

/**
 * @param {Verdict} verdict
 * @returns {HTMLElement}
 */
function badge(verdict) {
    return make(`span.badge.${verdict}`, [`${GLYPHS[verdict]} ${verdictWords(verdict)}`]);
}
