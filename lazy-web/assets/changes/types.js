// The shapes that the page's scripts share. `Plan`, `Sheet` and `State` come from the server.

/** @typedef {"old" | "new"} Side */
/** @typedef {[number, number]} Reach The first and the last line. */

/**
 * @typedef {object} Plan What the page shows, in order.
 * @property {string} url Where the page's own requests go.
 * @property {Record<string, string>} pin What keeps those requests on this version of the change.
 * @property {boolean} acts Whether the person may mark, comment and sign off.
 * @property {boolean} scoped Whether some of the change is left out.
 * @property {boolean} unread
 * @property {{path: string, label?: string, status: string}[]} files
 * @property {{id: string, number: number | null, title: string, files: number[]}[]} groups
 * @property {Step[]} steps
 * @property {Sheet[]} sheets Those of the first steps, without colour.
 */

/**
 * @typedef {object} Step A part of the page: a file, a snippet, prose, or an element that stays.
 * @property {string} [id] The element that stays.
 * @property {string} [key] What to ask the server for.
 * @property {number} [group]
 * @property {number} [file]
 * @property {{label: string, path: string, side: Side, lines: Reach}} [quote]
 * @property {string} [note] Markup.
 */

/**
 * @typedef {object} Stretch A hunk's heading, or a few rows.
 * @property {number} [rows] Absent for a heading.
 * @property {number} [mark]
 * @property {"unchanged" | "read" | "quoted"} [fold]
 * @property {number} [run] The stretches of a run need no reading, and open together.
 * @property {number} [opens] For the row that stands for a run.
 * @property {Reach} [old]
 * @property {Reach} [new]
 * @property {string} [html]
 */

/**
 * @typedef {object} Sheet Every stretch of a step, and the markup of some.
 * @property {string} key
 * @property {boolean} plain Whether its colour is still to come.
 * @property {boolean} folded Whether it was drawn with any folds.
 * @property {string} said
 * @property {string} read For each mark of the file, 1 if it was read, else 0.
 * @property {Stretch[]} stretches
 */

/** @typedef {{file: number, side: Side, start: number, end: number}} Spot */
/** @typedef {[file: number, mark: number, line: number]} Place */
/** @typedef {{placed: {html: string, line: [Side, number] | null, alert: boolean}[], uncovered: Reach[]}} Findings */
/** @typedef {{id: string, html: string, resolved: boolean, file?: number, spot?: Spot}} Thread */

/**
 * @typedef {object} State What people have done, and the counts.
 * @property {[added: number, removed: number, rows: number, read: string][]} files
 * @property {Record<string, {html: string, mine: boolean, digest: string}>} signOffs By group. The whole change is "".
 * @property {Record<number, string>} guards Markup, by file.
 * @property {Thread[]} threads
 * @property {Record<number, Findings>} findings By file.
 * @property {Place[][]} repeats
 * @property {string} notes Markup.
 * @property {number} withdrawn How many withdrawn hunks are not yet seen.
 * @property {boolean} superseded Whether a later walkthrough was filed.
 */

/**
 * @typedef {object} Slot One box of the page, which is drawn only while it is near the viewport.
 * @property {Item} item
 * @property {number} height A guess, until it has been drawn.
 * @property {number} top
 * @property {() => HTMLElement} draw
 * @property {HTMLElement} [node]
 * @property {(node: HTMLElement) => void} [refresh] Brings its node up to date.
 * @property {Stretch} [stretch]
 * @property {boolean} [waiting] Whether it stands in for something that is loading.
 */

/** @typedef {import("./item.js").Item} Item */

export {};
