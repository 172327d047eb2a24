//! Validates a TOML document against the schema, and collects every problem.

use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::names::{Key, Unknown, join};
use super::problem::{Problem, quoted};
use super::syntax::Lines;
use super::values;

/// A key that the file sets, or was meant to.
pub struct Setting {
    pub path: String,
    pub line: usize,
    /// `None` if it has a problem, which has been reported.
    pub value: Option<Value>,
}

#[derive(Default)]
pub struct Findings {
    pub settings: Vec<Setting>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// The known part of `document` with its values cleaned, which fits `schema` if there is no error.
pub fn read(document: &DeTable, schema: &Value, lines: &Lines) -> (Value, Findings) {
    let mut reader = Reader {
        keys: &Key::all(schema),
        lines,
        findings: Findings::default(),
    };
    let value = reader.table("", document);
    (value, reader.findings)
}

type Entry<'e, 'i> = (&'e Spanned<DeString<'i>>, &'e Spanned<DeValue<'i>>);

struct Reader<'a> {
    keys: &'a [Key<'a>],
    lines: &'a Lines,
    findings: Findings,
}

impl<'a> Reader<'a> {
    fn line<T>(&self, item: &Spanned<T>) -> usize {
        self.lines.at(item.span().start)
    }

    fn error(&mut self, line: usize, message: String) {
        self.findings.errors.push(Problem::at(line, message));
    }

    fn key(&self, table: &str, name: &str) -> Option<&'a Key<'a>> {
        self.keys
            .iter()
            .find(|key| key.table == table && key.name == name)
    }

    fn table(&mut self, path: &str, table: &DeTable) -> Value {
        let mut read = Map::new();
        for (name, value) in table {
            let line = self.line(name);
            if let Some(key) = self.key(path, name.get_ref()) {
                read.extend(
                    self.setting(key, line, value)
                        .map(|value| (key.name.into(), value)),
                );
            } else if !self.typo(path, table, &[], (name, value)) {
                let name = quoted(&join(path, name.get_ref()));
                let message = format!("{name} is not a setting of lazy, and is ignored.");
                self.findings.warnings.push(Problem::at(line, message));
            }
        }
        read.into()
    }

    fn setting(&mut self, key: &Key, line: usize, value: &Spanned<DeValue>) -> Option<Value> {
        let read = match value.get_ref() {
            DeValue::Array(groups) if key.repeats() => {
                self.list(groups, |reader, group| reader.group(key, group))
            }
            DeValue::Table(table) if key.is_table() && !key.repeats() => {
                Some(self.table(&key.path, table))
            }
            _ if key.is_table() => self.not_a_table(key, line),
            DeValue::Array(items) if key.schema["type"] == "array" => self
                .list(items, |reader, item| {
                    reader.checked(item, values::item(key, item.get_ref()))
                }),
            other => self.checked(value, values::single(key, other)),
        };
        self.record(key, line, read.clone());
        read
    }

    fn record(&mut self, key: &Key, line: usize, value: Option<Value>) {
        let path = key.path.clone();
        self.findings.settings.push(Setting { path, line, value });
    }

    fn checked<T>(&mut self, at: &Spanned<T>, result: Result<Value, String>) -> Option<Value> {
        result
            .map_err(|message| self.error(self.line(at), message))
            .ok()
    }

    fn list<T>(
        &mut self,
        items: &[T],
        mut read: impl FnMut(&mut Self, &T) -> Option<Value>,
    ) -> Option<Value> {
        // Read to the end first: a bad item must not hide the next one.
        let items: Vec<_> = items.iter().map(|item| read(self, item)).collect();
        items.into_iter().collect()
    }

    /// One table of a list of tables.
    fn group(&mut self, key: &Key, group: &Spanned<DeValue>) -> Option<Value> {
        let line = self.line(group);
        let DeValue::Table(table) = group.get_ref() else {
            return self.not_a_table(key, line);
        };
        let before = self.findings.settings.len();
        let read = self.table(&key.path, table);
        for name in values::strings(&key.schema["items"]["required"]) {
            let path = join(&key.path, name);
            if !self.findings.settings[before..]
                .iter()
                .any(|set| set.path == path)
            {
                let header = key.spelling();
                self.error(
                    line,
                    format!("This {header} has no `{name}`. Add `{name} = \"...\"`."),
                );
            }
        }
        Some(read)
    }

    fn not_a_table(&mut self, key: &Key, line: usize) -> Option<Value> {
        let keys = self
            .keys
            .iter()
            .filter(|inner| inner.table == key.path && !inner.is_table());
        let keys: Vec<String> = keys.map(Key::spelling).collect();
        let kind = if key.repeats() {
            "a list of tables"
        } else {
            "one table"
        };
        let (name, header, keys) = (key.name, key.spelling(), keys.join(", "));
        self.error(
            line,
            format!("`{name}` must be {kind}. Write {header}, then its keys: {keys}."),
        );
        None
    }

    /// Reports an unknown entry, or an entry inside it, if it looks like a typo for a known one.
    /// `outer` leads to the entry from `table`, the innermost known table, whose path is `known`.
    fn typo(&mut self, known: &str, table: &DeTable, outer: &[&str], (name, value): Entry) -> bool {
        let line = self.line(name);
        let path = [outer, &[name.get_ref()]].concat();
        let inner: Vec<&DeTable> = match value.get_ref() {
            DeValue::Array(items) => items
                .iter()
                .filter_map(|i| i.get_ref().as_table())
                .collect(),
            other => other.as_table().into_iter().collect(),
        };
        let unknown = Unknown {
            table: known,
            path: &path,
            is_table: !inner.is_empty(),
        };
        let meant = unknown.meant(self.keys, |name| table.contains_key(name));

        // In `accept.check = "make"` the typo is the whole path, not the table `accept`.
        if !meant.iter().any(|key| key.is_table()) {
            let entries = inner.into_iter().flatten();
            if entries
                .filter(|&entry| self.typo(known, table, &path, entry))
                .count()
                > 0
            {
                return true;
            }
        }
        let Some(&key) = meant.first() else {
            return false;
        };
        self.error(line, self.correction(&unknown, &meant));
        if key.is_table() && unknown.is_table {
            self.setting(key, line, value);
        } else {
            self.record(key, line, None);
        }
        true
    }

    fn correction(&self, unknown: &Unknown, meant: &[&Key]) -> String {
        let key = meant[0];
        let written = unknown.path.join(".");
        let given = if unknown.is_table {
            quoted(&format!("[{}]", join(unknown.table, &written)))
        } else {
            quoted(&written)
        };
        let is_spelled_right = unknown.path.last() == Some(&key.name);
        if key.is_table() || (key.table == unknown.table && !is_spelled_right) {
            return format!("{given} is not known. Did you mean {}?", key.spelling());
        }
        let homes = self
            .keys
            .iter()
            .filter(|home| meant.iter().any(|key| key.table == home.path));
        let homes = homes.map(Key::spelling).collect::<Vec<_>>().join(" or ");
        let name = key.spelling();
        if is_spelled_right {
            format!("{name} is in the wrong table. Move it under {homes}.")
        } else {
            format!("{given} is not known. Did you mean {name} under {homes}?")
        }
    }
}
