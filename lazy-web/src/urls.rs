//! Every address of the pages, built on their base path.

use std::fmt::Display;
use std::sync::Arc;

use lazy_core::internal::frontend::{CommentId, ImageRef};
use lazy_core::{RepoPath, Side, TaskCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A task's pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Summary,
    Verify,
    Regions,
    Changes,
    Turns,
    Accept,
}

impl Tab {
    pub fn label(self) -> &'static str {
        match self {
            Self::Summary => "Summary",
            Self::Verify => "Verify",
            Self::Regions => "Regions",
            Self::Changes => "Changes",
            Self::Turns => "Turns",
            Self::Accept => "Accept",
        }
    }
}

/// `text` as a value in a URL. Slashes stay, so that a path can be read.
pub fn encode(text: &str) -> impl Display {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'_')
        .remove(b'.');
    utf8_percent_encode(text, ESCAPED)
}

#[derive(Clone, Debug)]
pub struct Urls(Arc<str>);

impl Urls {
    pub fn under(base: &str) -> Self {
        let parts = base.trim().split('/').filter(|part| !part.is_empty());
        Self(
            parts
                .map(|part| format!("/{}", encode(part)))
                .collect::<String>()
                .into(),
        )
    }

    /// The same addresses, one path segment further down.
    pub fn below(&self, segment: &str) -> Self {
        Self(format!("{}/{}", self.0, encode(segment)).into())
    }

    /// Empty, or a path with no slash at its end.
    pub fn base(&self) -> &str {
        &self.0
    }

    pub fn inbox(&self) -> String {
        format!("{}/", self.0)
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}/assets/{}/{name}", self.0, *crate::assets::VERSION)
    }

    pub fn task(&self, code: &TaskCode) -> String {
        format!("{}/tasks/{code}", self.0)
    }

    /// A route of a task, such as `comment`.
    pub fn at(&self, code: &TaskCode, route: &str) -> String {
        format!("{}/{route}", self.task(code))
    }

    pub fn tab(&self, code: &TaskCode, tab: Tab) -> String {
        match tab {
            Tab::Summary => self.task(code),
            _ => self.at(code, &tab.label().to_lowercase()),
        }
    }

    pub fn group(&self, code: &TaskCode, id: &str) -> String {
        format!("{}#group-{}", self.tab(code, Tab::Changes), encode(id))
    }

    /// The Changes page, scoped to one region.
    pub fn region(&self, code: &TaskCode, id: &str) -> String {
        format!("{}?region={}", self.tab(code, Tab::Changes), encode(id))
    }

    pub fn file(&self, code: &TaskCode, path: &RepoPath) -> String {
        format!(
            "{}#file={}",
            self.tab(code, Tab::Changes),
            encode(&path.to_text())
        )
    }

    pub fn line(&self, code: &TaskCode, path: &RepoPath, side: Side, line: u32) -> String {
        let side = if side == Side::Old { "&side=old" } else { "" };
        format!("{}&line={line}{side}", self.file(code, path))
    }

    pub fn comment(&self, code: &TaskCode, id: CommentId) -> String {
        format!("{}#comment-{id}", self.tab(code, Tab::Changes))
    }

    pub fn image(&self, code: &TaskCode, image: &ImageRef) -> String {
        self.at(code, &format!("images/{}", image.digest))
    }

    pub fn artifact(&self, code: &TaskCode, name: &str) -> String {
        self.at(code, &format!("artifacts/{}", encode(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_is_taken_however_it_is_written() {
        let bases =
            ["", "/", "review", "/review/", "//a b/{c}"].map(|base| Urls::under(base).inbox());
        assert_eq!(bases, ["/", "/", "/review/", "/review/", "/a%20b/%7Bc%7D/"]);
    }

    #[test]
    fn a_path_cannot_break_out_of_its_address() {
        let url = Urls::under("/r").line(&"t".parse().unwrap(), &"a/b&c#.rs".into(), Side::Old, 3);
        assert_eq!(url, "/r/tasks/t/changes#file=a/b%26c%23.rs&line=3&side=old");
    }
}
