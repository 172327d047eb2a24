//! Backticked text that may name a function, a method, a class or a type.

/// `name`, `name()`, `Type::name` or `Type.name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// All the text between the backticks.
    pub written: String,
    /// The qualifier next to the name: `Type` in `module::Type::name`.
    pub owner: Option<String>,
    pub name: String,
}

impl Name {
    /// `None` when `code` does not look like a name.
    pub fn parse(code: &str) -> Option<Self> {
        let path = code.strip_suffix("()").unwrap_or(code);
        let parts: Vec<&str> = path.split("::").flat_map(|part| part.split('.')).collect();
        let (name, owners) = parts.split_last()?;
        parts.iter().all(|part| is_identifier(part)).then(|| Self {
            written: code.into(),
            owner: owners.last().map(|&owner| owner.into()),
            name: (*name).into(),
        })
    }
}

/// JavaScript allows `$`, and a Ruby method may end in `?` or `!`.
fn is_identifier(word: &str) -> bool {
    let word = word.strip_suffix(['?', '!']).unwrap_or(word);
    word.starts_with(|c: char| !c.is_numeric())
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '$')
}
