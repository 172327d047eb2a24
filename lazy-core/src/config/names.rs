//! The known names in `lazy.toml`, and finding which one an unknown name was meant to be.

use serde_json::Value;

/// A key or a table of the schema.
pub struct Key<'a> {
    /// As in `automation.pre_accept.timeout`.
    pub path: String,
    /// The path of its table, which is empty at the top level.
    pub table: String,
    pub name: &'a str,
    pub schema: &'a Value,
}

impl<'a> Key<'a> {
    /// Every key and table of `schema`, each table before its keys.
    pub fn all(schema: &'a Value) -> Vec<Self> {
        let mut keys = Vec::new();
        Self::collect("", schema, &mut keys);
        keys
    }

    fn collect(table: &str, schema: &'a Value, keys: &mut Vec<Self>) {
        let properties = schema.get("items").unwrap_or(schema)["properties"].as_object();
        for (name, schema) in properties.into_iter().flatten() {
            let path = join(table, name);
            keys.push(Self {
                path: path.clone(),
                table: table.to_owned(),
                name,
                schema,
            });
            Self::collect(&path, schema, keys);
        }
    }

    /// Whether it is a list of tables.
    pub fn repeats(&self) -> bool {
        self.schema["items"]["type"] == "object"
    }

    pub fn is_table(&self) -> bool {
        self.schema["type"] == "object" || self.repeats()
    }

    /// As a file spells it: `name`, `[path]` or `[[path]]`.
    pub fn spelling(&self) -> String {
        match (self.is_table(), self.repeats()) {
            (_, true) => format!("`[[{}]]`", self.path),
            (true, _) => format!("`[{}]`", self.path),
            _ => format!("`{}`", self.name),
        }
    }
}

pub fn join(table: &str, name: &str) -> String {
    match table {
        "" => name.to_owned(),
        _ => format!("{table}.{name}"),
    }
}

/// A name as written in a file.
pub struct Unknown<'a> {
    /// The innermost known table around it.
    pub table: &'a str,
    /// Its path from that table: one name, or several if unknown tables are in between.
    pub path: &'a [&'a str],
    pub is_table: bool,
}

impl Unknown<'_> {
    /// The keys that this name was most likely meant to be. Empty if none is similar. `is_set`
    /// tells whether the name's table already sets a key.
    pub fn meant<'k, 's>(
        &self,
        keys: &'k [Key<'s>],
        is_set: impl Fn(&str) -> bool,
    ) -> Vec<&'k Key<'s>> {
        let name = letters(self.path.last().unwrap_or(&""));
        // A stray or missing dot moves the border between a table and its key.
        let dotted = letters(&self.path.concat());
        let whole = letters(self.table) + &dotted;
        let rank = |key: &Key| {
            let known = letters(key.name);
            let is_sibling = key.table == self.table;
            let by_path = typo_distance(&whole, &letters(&key.path), &known);
            let by_name = [&name, &dotted].map(|given| typo_distance(given, &known, &known));
            let edits = by_name.into_iter().chain([by_path]).flatten().min();
            let (likeness, edits) = match edits {
                Some(edits) if is_sibling || by_path.is_some() => (0, edits),
                Some(edits) => (2, edits),
                // If the real key is set too, a longer or shorter name is not a typo for it.
                None if is_sibling
                    && !self.is_table
                    && !is_set(key.name)
                    && overlaps(&dotted, &known) =>
                {
                    (1, dotted.len().abs_diff(known.len()))
                }
                None => return None,
            };
            Some((key.is_table() != self.is_table, likeness, edits))
        };
        let ranked: Vec<_> = keys
            .iter()
            .filter_map(|key| Some((rank(key)?, key)))
            .collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        let likeliest = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best);
        likeliest.map(|(_, key)| key).collect()
    }
}

/// A name in lower case, without separators.
fn letters(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).take(64).collect()
}

/// The edit distance from `given` to `known`, if it is small enough to be a typo in `name`.
fn typo_distance(given: &str, known: &str, name: &str) -> Option<usize> {
    let most = if name.len() < 8 { 1 } else { 2 };
    if given.chars().count().abs_diff(known.len()) > most {
        return None;
    }
    Some(strsim::osa_distance(given, known)).filter(|&edits| edits <= most)
}

/// Whether one name is a distinctive part of the other, as with `protected_files` or `sign_off`.
fn overlaps(given: &str, known: &str) -> bool {
    (known.len() >= 8 && given.contains(known)) || (given.len() >= 5 && known.contains(given))
}
