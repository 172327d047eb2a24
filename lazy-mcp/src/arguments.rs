//! Normalizing the arguments that models really send into the form that the schema describes.
//!
//! A mistake with one obvious meaning is corrected. Everything else is a problem with a location
//! and a fix. All problems are found in one pass, whereas serde would stop at the first.

use lazy_core::internal::frontend::{list_problems, text};
use lazy_core::{Problem, SectionKind};
use serde_json::{Map, Value};

use crate::answer::{Answer, Refusal};
use crate::bulk;

/// One client adds this to every tool, for its own scheduling, and passes it on.
const CLIENTS_OWN: &str = "wait_for_previous";
/// The field that tells which of several shapes an object has.
const TAG: &str = "kind";
/// The one field whose text is kept byte for byte, since it may be a file's content.
const VERBATIM: &str = "content";
const BYTE_ORDER_MARK: char = '\u{feff}';
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
/// More problems than fit in a refusal.
const MAX_PROBLEMS: usize = 1_000;

/// `given` as `schema` describes it, or a refusal that lists what could not be corrected. If the
/// rest can still be validated, the refusal also lists what `vet` finds there, so one retry is
/// enough.
pub fn conform(
    mut given: Map<String, Value>,
    schema: &Value,
    vet: impl FnOnce(Value) -> Vec<Problem>,
) -> Answer<Value> {
    given.shift_remove(CLIENTS_OWN);
    let mut normalizer = Normalizer::default();
    match normalizer.value(given.into(), schema, "") {
        Some(conformed) if normalizer.problems.is_empty() => return Ok(conformed),
        Some(patched) if !normalizer.lost_items => normalizer.problems.extend(vet(patched)),
        _ => {}
    }
    Err(Refusal(format!(
        "The arguments were refused:\n{}\n\nNothing was done. Fix all of these, and call again.",
        list_problems(&normalizer.problems)
    )))
}

/// Each method returns the corrected value. After recording a problem, it returns a placeholder or
/// `None`.
#[derive(Default)]
struct Normalizer {
    problems: Vec<Problem>,
    /// Whether a list has lost an item, so that the places of the others have shifted.
    lost_items: bool,
}

impl Normalizer {
    fn refuse<T>(&mut self, place: &str, message: impl Into<String>) -> Option<T> {
        self.problems.push(Problem::new(place, message));
        None
    }

    fn mismatch<T>(&mut self, given: &Value, schema: &Value, place: &str) -> Option<T> {
        self.refuse(
            place,
            format!("it is {}. Send {}.", found(given), wanted(schema)),
        )
    }

    fn value(&mut self, given: Value, schema: &Value, place: &str) -> Option<Value> {
        if self.problems.len() >= MAX_PROBLEMS {
            return None;
        }
        let corrected = match Shape::of(schema) {
            Shape::Choice(choices) => {
                // After a refusal, use any choice as a placeholder, so that the rest can be
                // validated.
                return self
                    .choice(&given, &choices, place)
                    .or(choices.last().copied())
                    .map(Into::into);
            }
            Shape::List => return self.list(given, schema, place),
            Shape::Object => {
                let fields = self.fields(given, schema, place)?;
                return Some(self.object(fields, schema, place));
            }
            Shape::Tagged(variants) => {
                let fields = self.fields(given, schema, place)?;
                return self.tagged(fields, variants, place);
            }
            Shape::Text => match given.as_str() {
                Some(_) if place == VERBATIM => return Some(given),
                Some(text) => Some(plain(text).into()),
                None => word(&given).map(Into::into),
            },
            Shape::Integer(least) => word(&given).and_then(|word| integer(&word, least)),
            Shape::Boolean => word(&given).and_then(|word| boolean(&word)),
        };
        corrected.or_else(|| self.mismatch(&given, schema, place))
    }

    fn choice<'a>(&mut self, given: &Value, choices: &[&'a str], place: &str) -> Option<&'a str> {
        let written = word(given).unwrap_or_default();
        // Section kinds accept their own spellings, and have a specific hint for unknown kinds.
        if choices.contains(&SectionKind::BehaviorChange.as_str()) {
            return match written.parse::<SectionKind>() {
                Ok(kind) => Some(kind.as_str()),
                Err(unknown) => self.refuse(place, unknown.to_string()),
            };
        }
        let slug = text::slug(&written);
        let chosen = choices.iter().find(|choice| text::slug(choice) == slug);
        chosen.copied().or_else(|| {
            self.refuse(
                place,
                format!(
                    "it is {}. Use one of: {}.",
                    found(given),
                    choices.join(", ")
                ),
            )
        })
    }

    fn list(&mut self, given: Value, schema: &Value, place: &str) -> Option<Value> {
        let of_text = matches!(Shape::of(&schema["items"]), Shape::Text);
        let given = match embedded(&given) {
            Some(Ok(parsed)) if parsed.is_array() || !of_text => parsed,
            // A path such as `[slug].tsx` only looks like JSON.
            Some(Err(fault)) if !of_text || opens_quoted_list(&given) => {
                return self.broken(&fault, schema, place);
            }
            _ => given,
        };
        let items = match given {
            Value::Array(items) => items,
            one if of_text || one.is_object() => vec![one],
            other => return self.mismatch(&other, schema, place),
        };
        let items = (items.into_iter().enumerate()).filter_map(|(index, item)| {
            let item = self.value(item, &schema["items"], &format!("{place}[{index}]"));
            self.lost_items |= item.is_none();
            item
        });
        Some(items.collect())
    }

    /// The fields of an object, which may have been sent as a JSON string.
    fn fields(&mut self, given: Value, schema: &Value, place: &str) -> Option<Map<String, Value>> {
        match embedded(&given).unwrap_or(Ok(given)) {
            Ok(Value::Object(fields)) => Some(fields),
            Ok(other) => self.mismatch(&other, schema, place),
            Err(fault) => self.broken(&fault, schema, place),
        }
    }

    fn broken<T>(&mut self, fault: &str, schema: &Value, place: &str) -> Option<T> {
        let wanted = wanted(schema);
        self.refuse(
            place,
            format!("it is a string of broken JSON ({fault}). Send {wanted}, not a string."),
        )
    }

    fn object(&mut self, mut fields: Map<String, Value>, schema: &Value, place: &str) -> Value {
        let mut corrected = Map::new();
        for (name, property) in properties(schema) {
            let (place, required) = (inside(place, name), required(schema).any(|r| r == name));
            let value = match fields.remove(name).filter(|given| !given.is_null()) {
                None if required => {
                    self.refuse(&place, format!("it is missing. Send {}.", wanted(property)))
                }
                None => None,
                // Some models fill in every optional field.
                Some(given) if given == "" && !required => None,
                Some(given) => self.value(given, property, &place),
            };
            corrected.extend(value.map(|value| (name.clone(), value)));
        }
        let names: Vec<&str> = properties(schema).map(|(name, _)| name.as_str()).collect();
        for unknown in fields.keys().take(MAX_PROBLEMS) {
            // An unknown field was most likely meant to be one that is missing.
            let free = names.iter().filter(|&&name| !corrected.contains_key(name));
            let fix = match text::nearest(unknown, free).or_else(|| text::nearest(unknown, &names))
            {
                Some(nearest) => format!("The nearest is `{nearest}`, of: {}.", names.join(", ")),
                None if names.is_empty() => "This tool takes none.".into(),
                None => format!("Use one of: {}.", names.join(", ")),
            };
            let place = inside(place, &text::visible_line(&text::shorten(unknown, 80)));
            self.refuse::<()>(&place, format!("there is no such argument. {fix}"));
        }
        corrected.into()
    }

    fn tagged(
        &mut self,
        mut fields: Map<String, Value>,
        variants: &[Value],
        place: &str,
    ) -> Option<Value> {
        let tags: Vec<&str> = variants.iter().filter_map(tag_of).collect();
        let tag_place = inside(place, TAG);
        let written = fields.remove(TAG).filter(|tag| !tag.is_null());
        let fits = |variant: &&Value| {
            required(variant).all(|name| name == TAG || fields.contains_key(name))
                && fields.iter().all(|(name, value)| {
                    value.is_null() || variant["properties"].get(name).is_some()
                })
        };
        let tag = match written {
            Some(written) => self.choice(&written, &tags, &tag_place)?,
            None => variants.iter().find(fits).and_then(tag_of).or_else(|| {
                self.refuse(
                    &tag_place,
                    format!("it is missing. Use one of: {}.", tags.join(", ")),
                )
            })?,
        };
        let variant = variants
            .iter()
            .find(|variant| tag_of(variant) == Some(tag))?;
        // Ignore nulls, even in a field of another variant.
        fields.retain(|_, value| !value.is_null());
        fields.insert(TAG.into(), tag.into());
        Some(self.object(fields, variant, place))
    }
}

/// What a schema asks for.
enum Shape<'a> {
    Text,
    /// With its minimum value.
    Integer(u64),
    Boolean,
    Choice(Vec<&'a str>),
    List,
    Object,
    /// One of these objects, told apart by their [`TAG`].
    Tagged(&'a [Value]),
}

impl<'a> Shape<'a> {
    fn of(schema: &'a Value) -> Self {
        let variants = items(&schema["oneOf"]);
        let constants = variants.iter().map(|variant| &variant["const"]);
        let choices: Vec<_> = constants
            .chain(items(&schema["enum"]))
            .filter_map(Value::as_str)
            .collect();
        // An optional field's type is a list that ends in `null`.
        let first_type = items(&schema["type"]).first().unwrap_or(&schema["type"]);
        match first_type.as_str() {
            _ if !choices.is_empty() => Self::Choice(choices),
            _ if !variants.is_empty() => Self::Tagged(variants),
            Some("integer") => Self::Integer(schema["minimum"].as_u64().unwrap_or(0)),
            Some("boolean") => Self::Boolean,
            Some("array") => Self::List,
            Some("object") => Self::Object,
            _ => Self::Text,
        }
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["required"]).iter().filter_map(Value::as_str)
}

fn tag_of(variant: &Value) -> Option<&str> {
    variant["properties"][TAG]["const"].as_str()
}

fn inside(place: &str, name: &str) -> String {
    if place.is_empty() {
        name.into()
    } else {
        format!("{place}.{name}")
    }
}

/// `text` without the byte-order mark or CRLF that an editor may add.
fn plain(text: &str) -> String {
    text.trim_start_matches(BYTE_ORDER_MARK)
        .replace("\r\n", "\n")
}

/// The list or object encoded in a string, or the parse error, if the string starts like one.
fn embedded(given: &Value) -> Option<Result<Value, String>> {
    let text = given.as_str()?.trim_start_matches(BYTE_ORDER_MARK).trim();
    if !text.starts_with(['[', '{']) {
        return None;
    }
    if bulk::is_too_much(text.as_bytes()) {
        return Some(Err(format!("over the limit of {}", bulk::LIMIT)));
    }
    Some(
        serde_json::from_str(text).map_err(|error| match text.contains(CURLY_QUOTES) {
            true => format!("{error}; it has curly quotes"),
            false => error.to_string(),
        }),
    )
}

/// Whether a string starts as a list of strings does, with quotes of any kind.
fn opens_quoted_list(given: &Value) -> bool {
    let items = given
        .as_str()
        .and_then(|text| text.trim().strip_prefix('['));
    let first = items.and_then(|items| items.trim().chars().next());
    first.is_some_and(|c| matches!(c, '"' | '\'') || CURLY_QUOTES.contains(&c))
}

/// A string, number or boolean as trimmed text.
fn word(given: &Value) -> Option<String> {
    match given {
        Value::String(text) => Some(text.trim().into()),
        Value::Number(_) | Value::Bool(_) => Some(given.to_string()),
        _ => None,
    }
}

fn integer(word: &str, least: u64) -> Option<Value> {
    let number: u32 = word.strip_suffix(".0").unwrap_or(word).parse().ok()?;
    (u64::from(number) >= least).then(|| number.into())
}

fn boolean(word: &str) -> Option<Value> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true.into()),
        "false" | "no" | "0" => Some(false.into()),
        _ => None,
    }
}

fn found(given: &Value) -> String {
    match given {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) => Value::from(text::shorten(text, 80)).to_string(),
        other => other.to_string(),
    }
}

fn wanted(schema: &Value) -> String {
    match Shape::of(schema) {
        Shape::Text => "a string".into(),
        Shape::Integer(least) => format!("a whole number from {least} to {}", u32::MAX),
        Shape::Boolean => "true or false".into(),
        Shape::Choice(choices) => format!("one of: {}", choices.join(", ")),
        Shape::List => format!("a list, each item {}", wanted(&schema["items"])),
        Shape::Object => {
            let names =
                properties(schema).map(|(name, _)| match required(schema).any(|r| r == name) {
                    true => name.clone(),
                    false => format!("{name}?"),
                });
            format!("an object {{{}}}", text::list(names, usize::MAX))
        }
        Shape::Tagged(variants) => {
            let tags = text::list(variants.iter().filter_map(tag_of), usize::MAX);
            format!("an object whose {TAG} is one of: {tags}")
        }
    }
}
