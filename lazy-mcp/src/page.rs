//! Cutting a long result into pages.
//!
//! A page of JSON is valid JSON of the whole result's shape. The result is a sequence of pieces,
//! each a short value or a slice of a long string, and an offset counts pieces. Joining the pages'
//! lists and strings gives the result back. A page of a patch is whole lines, and its offset names
//! a file and a piece of it, so that a late page costs no more than the first.

use std::ops::ControlFlow;

use lazy_core::internal::frontend::text;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::answer::{Answer, MAX_RESULT_BYTES, Refusal};

/// What a page may hold, which leaves room for its notes and the brackets around its pieces.
const ROOM: usize = MAX_RESULT_BYTES - 2_000;
/// A value of up to this many bytes is never split.
const PIECE_BYTES: usize = 4_000;
/// The characters in one slice of a string. Even escaped they fit on a page, and base64 groups are
/// not split.
const STRETCH_CHARS: usize = 600;
/// More pieces than the largest file that is diffed can have.
const PIECES_PER_PART: usize = 10_000;

/// A model reads the text and not the value, so invisible characters are escaped.
fn to_text(value: &Value) -> String {
    text::visible_json(&value.to_string()).into()
}

fn past_the_end(offset: usize) -> Refusal {
    Refusal(format!(
        "The offset {offset} is past the end of the result. Give the one that the last page named, \
         or leave it out to start again."
    ))
}

/// One page of a JSON object. A place in it is a path such as `/comments/0/`.
#[derive(Default)]
pub struct Page {
    fields: Map<String, Value>,
    offset: usize,
    /// How many pieces have been passed, on this page or before it.
    passed: usize,
    used: usize,
    /// The place of each piece on this page.
    held: Vec<String>,
    /// The place of the first piece that did not fit.
    next: Option<String>,
}

impl Page {
    pub fn of(result: &impl Serialize, offset: usize) -> Answer<Self> {
        let result = serde_json::to_value(result).expect("a result has only strings as keys");
        let mut page = Self {
            offset,
            ..Self::default()
        };
        match page.cut(&result, "/") {
            Some(Value::Object(fields)) => Ok(Self { fields, ..page }),
            _ => Err(past_the_end(offset)),
        }
    }

    /// Whether this page has the value at `place`, or the end of one that is spread over several.
    pub fn completes(&self, place: &str) -> bool {
        let touches = |held: &String| held.starts_with(place) || place.starts_with(held);
        self.held.iter().any(touches)
            && !self
                .next
                .as_ref()
                .is_some_and(|next| next.starts_with(place))
    }

    pub fn into_text(mut self) -> String {
        if self.offset > 0 {
            let place = self.held[0].trim_end_matches('/');
            self.fields
                .shift_insert(0, "continues_at".into(), place.into());
        }
        if self.next.is_some() {
            let more = format!(
                "This is only part of the result. Repeat the call with \"offset\": {} for more.",
                self.passed
            );
            self.fields.insert("next_offset".into(), self.passed.into());
            self.fields.insert("more".into(), more.into());
        }
        to_text(&Value::Object(self.fields))
    }

    /// The text of a first page that has no second.
    pub fn into_only_text(mut self) -> String {
        if self.next.is_some() {
            let more = "The call succeeded. The rest of its result is too long to show.";
            self.fields.insert("more".into(), more.into());
        }
        to_text(&Value::Object(self.fields))
    }

    /// The part of `value` that is on this page.
    fn cut(&mut self, value: &Value, place: &str) -> Option<Value> {
        if self.next.is_some() {
            return None;
        }
        let bytes = to_text(value).len();
        match value {
            Value::Object(fields) if bytes > PIECE_BYTES => {
                let kept: Map<_, _> = (fields.iter())
                    .filter_map(|(key, field)| {
                        Some((key.clone(), self.cut(field, &format!("{place}{key}/"))?))
                    })
                    .collect();
                (!kept.is_empty()).then(|| kept.into())
            }
            Value::Array(items) if bytes > PIECE_BYTES => {
                let kept: Vec<_> = (items.iter().enumerate())
                    .filter_map(|(index, item)| self.cut(item, &format!("{place}{index}/")))
                    .collect();
                (!kept.is_empty()).then(|| kept.into())
            }
            Value::String(text) if bytes > PIECE_BYTES => {
                let kept: String = stretches(text)
                    .filter(|&stretch| self.admit(to_text(&stretch.into()).len(), place))
                    .collect();
                (!kept.is_empty()).then(|| kept.into())
            }
            _ => self.admit(bytes, place).then(|| value.clone()),
        }
    }

    /// Whether the next piece is on this page.
    fn admit(&mut self, bytes: usize, place: &str) -> bool {
        if self.next.is_some() {
            return false;
        }
        if self.passed >= self.offset {
            let key = place.rsplit('/').nth(1).unwrap_or_default();
            self.used += bytes + key.len() + r#""":,"#.len();
            if self.used > ROOM {
                self.next = Some(place.into());
                return false;
            }
            self.held.push(place.into());
        }
        self.passed += 1;
        self.passed > self.offset
    }
}

fn stretches(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text
            .char_indices()
            .nth(STRETCH_CHARS)
            .map_or(text.len(), |(end, _)| end);
        let stretch;
        (stretch, text) = text.split_at(end);
        (!stretch.is_empty()).then_some(stretch)
    })
}

/// One page of a patch, gathered as its parts are written: a preface, and then each file.
pub struct PatchPage {
    offset: usize,
    /// The number of the part that comes next.
    part: usize,
    text: String,
    next: Option<usize>,
}

impl PatchPage {
    pub fn at(offset: usize) -> Self {
        Self {
            offset,
            part: offset / PIECES_PER_PART,
            text: String::new(),
            next: None,
        }
    }

    /// The number of the part to push next. Those before the page need not be written at all.
    pub fn part(&self) -> usize {
        self.part
    }

    /// Takes the next part, and breaks once the page is full.
    pub fn push(&mut self, mut part: &str) -> ControlFlow<()> {
        let mut place = self.part * PIECES_PER_PART;
        self.part += 1;
        while !part.is_empty() {
            let most = part.floor_char_boundary(ROOM);
            let end = part[..most].rfind('\n').map_or(most, |newline| newline + 1);
            if place >= self.offset {
                if self.text.len() + end > ROOM {
                    self.next = Some(place);
                    return ControlFlow::Break(());
                }
                self.text.push_str(&part[..end]);
            }
            (part, place) = (&part[end..], place + 1);
        }
        ControlFlow::Continue(())
    }

    /// The page, with a last line that names the next one.
    pub fn into_text(self) -> Answer {
        let Self {
            offset, text, next, ..
        } = self;
        let what = if text.ends_with('\n') {
            "# The patch"
        } else {
            "\n# That line"
        };
        match next {
            Some(next) => Ok(format!(
                "{text}{what} continues. Repeat the call with \"offset\": {next} for more.\n"
            )),
            None if text.is_empty() && offset > 0 => Err(past_the_end(offset)),
            None => Ok(text),
        }
    }
}
