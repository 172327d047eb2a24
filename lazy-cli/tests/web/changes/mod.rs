//! The Changes page, in real Chromium.

mod bidi;
mod diffs;
mod drafts;
mod images;
mod live;
mod marks;
mod review;
mod rounds;
mod size;
mod snippets;
mod threads;
mod tree;

use serde_json::json;

use super::Browser;

fn file(path: &str) -> String {
    format!("[data-path={}]", json!(path))
}

/// The row of a line of the new side.
fn row(path: &str, line: u32) -> String {
    format!("{} [data-new='{line}']", file(path))
}

/// A file of `count` lines, each `prefix` and its number.
fn numbered(prefix: &str, count: u32) -> String {
    (1..=count).map(|n| format!("{prefix} {n}\n")).collect()
}

impl Browser {
    /// Opens a page anew, even if only the fragment of its address differs.
    fn load(&self, path: &str) {
        self.goto("/");
        self.goto(path);
    }

    /// Waits until an element is in the viewport, below the page's header.
    #[track_caller]
    fn wait_in_view(&self, selector: &str) {
        self.wait(&format!(
            "[...document.querySelectorAll({})].map(found => found.getBoundingClientRect())
                .some(({{ top }}) => top >= document.querySelector('.top').offsetHeight - 1 && top < innerHeight)",
            json!(selector)
        ));
    }

    /// Waits until the header counts this many read hunks, such as `1/3`.
    #[track_caller]
    fn wait_read(&self, count: &str) {
        self.wait(&format!(
            "document.querySelector('#read-count').innerText === '{count} read'"
        ));
    }

    /// Opens the box that `key` opens, types `query`, and follows the first result.
    #[track_caller]
    fn find_by(&self, key: &str, query: &str) {
        self.keys(key);
        self.wait_for("#finder[open]");
        self.keys(query);
        self.press(fantoccini::key::Key::Enter);
        self.wait_gone("#finder[open]");
    }
}
