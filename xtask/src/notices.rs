//! The licences of the crates that are linked into the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo;

/// The crates that are not linked, but whose data a build script copies into the binary.
const COPIED: [&str; 1] = ["emojis"];

/// Each crate with its licence's name, and then each licence text with the crates that ship it.
pub fn text() -> Result<String> {
    let tree =
        output("tree --locked --package lazy-cli --edges normal,no-proc-macro --prefix none")?;
    let linked: BTreeSet<&str> = tree
        .lines()
        .map(|line| line.trim_end_matches(" (*)"))
        .collect();
    let metadata: Value = serde_json::from_str(&output("metadata --locked --format-version 1")?)?;
    let mut notices = String::from("The lazy binary includes these crates.\n\n");
    let mut texts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in metadata["packages"]
        .as_array()
        .context("cargo listed no packages")?
    {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        // The workspace's own crates are listed with their paths, and so are left out.
        if linked.contains(name.as_str()) || COPIED.contains(&field("name")) {
            writeln!(
                notices,
                "{name}: {} {}",
                field("license"),
                field("repository")
            )?;
            for text in licence_texts(&Path::new(field("manifest_path")).with_file_name(""))? {
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, crates) in texts {
        write!(notices, "\n==== {}\n\n{text}\n", crates.join(", "))?;
    }
    Ok(notices)
}

fn licence_texts(dir: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let starts = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
        if starts.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
            texts.push(
                String::from_utf8_lossy(&fs::read(entry.path())?)
                    .trim()
                    .into(),
            );
        }
    }
    Ok(texts)
}

fn output(args: &str) -> Result<String> {
    let output = cargo(args).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`cargo {args}` failed:\n{said}");
    Ok(String::from_utf8(output.stdout)?)
}
