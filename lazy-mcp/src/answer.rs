//! What a tool answers: one block of text that fits every client, as a result or as a refusal.

use std::marker::PhantomData;

use rmcp::model::ContentBlock;
use serde::Serialize;

use crate::page::Page;

/// The size limit of a result. It is counted in bytes, which is never less than the number of
/// characters.
pub const MAX_RESULT_BYTES: usize = 30_000;

pub type Answer<T = String> = Result<T, Refusal>;

/// A tool's answer, whose result has the schema of `R`.
pub type Reply<R> = Answer<Text<R>>;

/// The text of a result of type `R`, or of one page of it.
pub struct Text<R>(Vec<ContentBlock>, PhantomData<R>);

impl<R> Text<R> {
    pub fn new(text: String) -> Self {
        Self(vec![ContentBlock::text(text)], PhantomData)
    }

    /// The result of another call, whatever its type.
    pub fn relayed(blocks: Vec<ContentBlock>) -> Self {
        Self(blocks, PhantomData)
    }

    /// Adds an image for the model to look at. Clients do not count it as text.
    pub fn with_image(mut self, base64: String, media_type: &str) -> Self {
        self.0.push(ContentBlock::image(base64, media_type));
        self
    }

    pub fn into_blocks(self) -> Vec<ContentBlock> {
        self.0
    }
}

/// Why a tool did not do what it was asked, and what to do about it.
#[derive(Debug)]
pub struct Refusal(pub String);

impl<E: Into<lazy_core::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into().to_string())
    }
}

impl Refusal {
    /// The refusal's text. If it is too long the middle is cut, since the cause comes first and the
    /// remedy last.
    pub fn into_text(self) -> String {
        let Self(text) = self;
        if text.len() <= MAX_RESULT_BYTES {
            return text;
        }
        let kept = MAX_RESULT_BYTES - 100;
        let head = text.floor_char_boundary(kept / 3);
        let tail = text.ceil_char_boundary(text.len() - (kept - head));
        let left_out = tail - head;
        format!(
            "{}\n[... {left_out} bytes left out ...]\n{}",
            &text[..head],
            &text[tail..]
        )
    }
}

/// The result of a write. It has no later pages, as asking for one would repeat the write.
pub fn done<R: Serialize>(result: R) -> Reply<R> {
    Ok(Text::new(Page::of(&result, 0)?.into_only_text()))
}

/// The page of a read's result that starts at `offset`.
pub fn paged<R: Serialize>(result: &R, offset: usize) -> Reply<R> {
    Ok(Text::new(Page::of(result, offset)?.into_text()))
}
