//! Estimating what JSON would cost to parse. A parsed value takes hundreds of bytes, so a message
//! that is within the limit on its size could still take gigabytes.

/// About thirty times the number of values in the largest report.
const MAX_VALUES: usize = 100_000;
pub const LIMIT: &str = "100,000 values";

/// Whether `json` has too many values to be parsed. Each follows a comma or an opening bracket.
pub fn is_too_much(json: &[u8]) -> bool {
    let (mut values, mut in_string, mut escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > MAX_VALUES
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_count_and_what_a_string_holds_does_not() {
        let is_too_much = |value: serde_json::Value| is_too_much(value.to_string().as_bytes());
        assert!(!is_too_much(json!(vec!["\\"; MAX_VALUES])));
        assert!(is_too_much(json!(vec!["\\"; MAX_VALUES + 1])));
        assert!(!is_too_much(json!(["\",[{".repeat(MAX_VALUES)])));
    }
}
