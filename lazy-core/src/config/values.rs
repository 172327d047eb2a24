//! Checks and cleans the value of one key. An error is a message with its fix.

use serde_json::Value;
use toml::de::DeValue;

use super::names::Key;
use super::problem::quoted;
use super::settings::MAX_SECONDS;
use super::syntax::odd_space;
use crate::base::{Pattern, text};

/// The strings of a JSON array.
pub fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// The whole value of `key`, unless the key and the value are both lists.
pub fn single(key: &Key, value: &DeValue) -> Result<Value, String> {
    let name = key.name;
    let words: Vec<&str> = strings(&key.schema["enum"]).collect();
    let unquoted = value.as_str().map(|text| text.trim().to_lowercase());
    let (wanted, example) = match (key.schema["type"].as_str(), value) {
        (Some("boolean"), DeValue::Boolean(value)) => return Ok((*value).into()),
        (Some("boolean"), _) => {
            let meant = unquoted.and_then(|text| text.parse().ok());
            (
                "true or false".to_owned(),
                meant.unwrap_or(true).to_string(),
            )
        }
        (Some("integer"), _) => {
            let [least, most] =
                ["minimum", "maximum"].map(|it| key.schema[it].as_u64().unwrap_or(0));
            let in_range = |number: &u64| (least..=most).contains(number);
            let unit = if most == MAX_SECONDS {
                " of seconds"
            } else {
                ""
            };
            let number = value
                .as_integer()
                .map(|n| u64::from_str_radix(n.as_str(), n.radix()));
            if let Some(number) = number.and_then(Result::ok).filter(in_range) {
                return Ok(number.into());
            }
            let meant = unquoted.and_then(|text| text.parse().ok()).filter(in_range);
            let example =
                meant.map_or_else(|| key.schema["default"].to_string(), |n| n.to_string());
            (
                format!("a whole number{unit} from {least} to {most}"),
                example,
            )
        }
        (Some("array"), _) => {
            let item = value
                .as_str()
                .filter(|text| text.len() <= 80)
                .unwrap_or("...");
            (
                "a list of strings".to_owned(),
                format!("[{}]", Value::from(item)),
            )
        }
        _ if !words.is_empty() => {
            let given = unquoted.unwrap_or_default();
            if words.contains(&given.as_str()) {
                return Ok(given.into());
            }
            let nearest = words
                .iter()
                .min_by_key(|word| text::edits(&given, word))
                .unwrap_or(&words[0]);
            (
                format!("one of {}", words.join(", ")),
                format!("\"{nearest}\""),
            )
        }
        (_, DeValue::String(text)) => return string(key, text),
        _ => ("a string".to_owned(), "\"...\"".to_owned()),
    };
    let fix = match example.as_str() {
        // The key has no default.
        "null" => "Write one, or remove the line.".into(),
        _ => format!("Write `{name} = {example}`."),
    };
    Err(format!(
        "`{name}` must be {wanted}, not {}. {fix}",
        describe(value)
    ))
}

/// One item of the list `key`.
pub fn item(key: &Key, value: &DeValue) -> Result<Value, String> {
    match value {
        DeValue::String(text) => string(key, text),
        _ => Err(format!(
            "Each item of `{}` must be a string in quotes, not {}.",
            key.name,
            describe(value)
        )),
    }
}

fn describe(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => format!("the quoted text {}", quoted(text)),
        DeValue::Integer(number) => quoted(&number.to_string()),
        DeValue::Float(number) => quoted(number.as_str()),
        DeValue::Boolean(value) => format!("`{value}`"),
        DeValue::Datetime(_) => "a date or a time".to_owned(),
        DeValue::Array(_) => "a list".to_owned(),
        DeValue::Table(_) => "a table".to_owned(),
    }
}

fn string(key: &Key, text: &str) -> Result<Value, String> {
    let name = key.name;
    let cleaned = match key.schema["x-holds"].as_str() {
        _ if text.contains('\0') => {
            Err("The value contains a NUL character. Remove that character.".to_owned())
        }
        None => Ok(text),
        Some(_) if text.trim().is_empty() => {
            return Err(format!(
                "`{name}` has an empty value. Fill it in, or remove it."
            ));
        }
        Some("command") => command(text),
        // A leading `/` anchors a pattern in `.gitignore`. Here every pattern is anchored.
        Some("pattern") => path(text.trim().trim_start_matches('/')),
        Some("path") => path(text.trim()),
        Some(_) => Ok(text.trim()),
    };
    // The `/` is kept, so that an absolute path can be detected once the root is known.
    let is_anchored = key.schema["x-holds"] == "pattern" && text.trim().starts_with('/');
    let anchor = if is_anchored { "/" } else { "" };
    cleaned
        .map(|cleaned| format!("{anchor}{cleaned}").into())
        .map_err(|why| format!("`{name}` cannot hold {}. {why}", quoted(text)))
}

fn command(text: &str) -> Result<&str, String> {
    let mut lines = text.lines().map(str::trim);
    if lines.all(|line| line.is_empty() || line.starts_with('#')) {
        return Err(
            "The shell treats it as a comment, so it would always pass. Remove the `#`.".into(),
        );
    }
    odd_space(text).map_or(Ok(text), Err)
}

/// A path or a glob below the repository's root.
fn path(text: &str) -> Result<&str, String> {
    let text = text.trim_start_matches("./");
    let why = if text.contains('\\') || text.contains(char::is_control) {
        "The pattern contains a backslash. Separate directories with `/`, and write a literal `*` as `[*]`."
    } else if text.starts_with(['“', '‘']) {
        "The pattern contains curly quotes. Remove them."
    } else if text.starts_with('!') {
        "A pattern cannot be negated. List what it should match."
    } else if text.starts_with("~/")
        || text.split_terminator('/').any(is_not_a_name)
        || text.is_empty()
    {
        "Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything."
    } else if let Some(why) = odd_space(text) {
        return Err(why);
    } else {
        return Pattern::loose(text)
            .map(|_| text)
            .map_err(|why| format!("The pattern {why}."));
    };
    Err(why.to_owned())
}

fn is_not_a_name(part: &str) -> bool {
    matches!(part, "" | "." | "..")
}
