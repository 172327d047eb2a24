//! Validating and normalizing free text, such as a goal, a comment or a reason.

use crate::base::Coded;

/// The size limit of a comment, a raised item, a prompt or a reason.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// The text of the named field cannot be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("The {0} is empty. Write one, and try again.")]
    Empty(&'static str),
    #[error("The {0} is longer than the limit of 1 MiB. Shorten it, or attach it as an artifact.")]
    TooLong(&'static str),
}

impl Coded for TextError {
    fn code(&self) -> &'static str {
        match self {
            Self::Empty(_) => "empty-text",
            Self::TooLong(_) => "over-limit",
        }
    }
}

/// `given` without a byte-order mark, surrounding white space or CRLF. Fails if it is blank or too
/// long.
pub fn required_text(what: &'static str, given: &str) -> Result<String, TextError> {
    match given.trim_start_matches('\u{feff}').trim() {
        _ if given.len() > MAX_TEXT_BYTES => Err(TextError::TooLong(what)),
        "" => Err(TextError::Empty(what)),
        text => Ok(text.replace("\r\n", "\n")),
    }
}

/// Like [`required_text`], where blank is the same as left out.
pub fn optional_text(what: &'static str, given: Option<&str>) -> Result<Option<String>, TextError> {
    let given = given.filter(|text| !text.trim().is_empty());
    given.map(|text| required_text(what, text)).transpose()
}
