//! Markdown helpers for the reference pages.

pub const GENERATED: &str =
    "<!-- Written by `cargo xtask gen`. Change the source, not this file. -->";

/// A Markdown table, or nothing if there are no rows.
pub fn table<const N: usize>(
    heads: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let cell = |text: String| text.replace('|', "\\|").replace('\n', " ");
    let rows = rows.into_iter().map(|row| row.map(cell).join(" | "));
    let rows: String = rows.map(|row| format!("| {row} |\n")).collect();
    match rows.is_empty() {
        true => rows,
        false => format!("\n| {} |\n|{}\n{rows}", heads.join(" | "), "---|".repeat(N)),
    }
}

/// "`a`, `b`"
pub fn words(words: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let quoted: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    quoted.join(", ")
}
