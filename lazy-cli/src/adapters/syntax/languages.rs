//! The languages that lazy parses: their file names, grammars and queries.

use lazy_core::RepoPath;

use super::leaves::Spacing;

pub(super) struct Language {
    /// File names, with spaces between them. A leading `*` matches anything.
    names: &'static str,
    pub grammar: fn() -> tree_sitter::Language,
    pub spacing: Spacing,
    /// Of two patterns that colour one node, the later wins.
    pub colours: &'static [&'static str],
    /// See [`outline`](super::outline) for the captures. Empty if it has no definitions.
    pub outline: &'static [&'static str],
}

/// The index in [`LANGUAGES`] of the language of `path`.
pub(super) fn position(path: &RepoPath) -> Option<usize> {
    let name = path.file_name();
    let matches = |known: &str| match known.strip_prefix('*') {
        Some(ending) => name.ends_with(ending.as_bytes()),
        None => name == known.as_bytes(),
    };
    LANGUAGES
        .iter()
        .position(|language| language.names.split(' ').any(matches))
}

pub(super) const LANGUAGES: &[Language] = &[
    Language {
        names: "*.rs",
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_rust::HIGHLIGHTS_QUERY,
            r#"[(integer_literal) (float_literal)] @number
               ((identifier) @constant (#match? @constant "^[A-Z][A-Z0-9_]+$"))"#,
        ],
        outline: &[RUST],
    },
    Language {
        names: "*.ts *.mts *.cts",
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_typescript::HIGHLIGHTS_QUERY,
        ],
        outline: &[ECMASCRIPT, TYPESCRIPT],
    },
    Language {
        names: "*.tsx",
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_javascript::JSX_HIGHLIGHT_QUERY,
            tree_sitter_typescript::HIGHLIGHTS_QUERY,
        ],
        outline: &[ECMASCRIPT, TYPESCRIPT],
    },
    Language {
        names: "*.js *.jsx *.mjs *.cjs",
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_javascript::JSX_HIGHLIGHT_QUERY,
        ],
        outline: &[ECMASCRIPT, JAVASCRIPT],
    },
    Language {
        names: "*.py *.pyi *.pyw",
        grammar: || tree_sitter_python::LANGUAGE.into(),
        spacing: Spacing::Python,
        colours: &[tree_sitter_python::HIGHLIGHTS_QUERY],
        outline: &[PYTHON],
    },
    Language {
        names: "*.go",
        grammar: || tree_sitter_go::LANGUAGE.into(),
        spacing: Spacing::Go,
        colours: &[
            tree_sitter_go::HIGHLIGHTS_QUERY,
            "(method_declaration name: (_) @function)
             (call_expression function: (selector_expression field: (_) @function))",
        ],
        outline: &[GO],
    },
    Language {
        names: "*.java",
        grammar: || tree_sitter_java::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[tree_sitter_java::HIGHLIGHTS_QUERY],
        outline: &[JAVA],
    },
    Language {
        names: "*.rb *.rake *.gemspec *.ru Gemfile Rakefile",
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        spacing: Spacing::Touching(&["{", "}", ",", "=", "=>", ")", "]"]),
        colours: &[tree_sitter_ruby::HIGHLIGHTS_QUERY],
        outline: &[RUBY],
    },
    Language {
        names: "*.c",
        grammar: || tree_sitter_c::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[tree_sitter_c::HIGHLIGHT_QUERY],
        outline: &[C],
    },
    // A `.h` file may be C or C++, and the C++ grammar reads both.
    Language {
        names: "*.cc *.cpp *.cxx *.c++ *.h *.hh *.hpp *.hxx *.ipp",
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_c::HIGHLIGHT_QUERY,
            tree_sitter_cpp::HIGHLIGHT_QUERY,
        ],
        outline: &[C, CPP],
    },
    Language {
        names: "*.json *.jsonc",
        grammar: || tree_sitter_json::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_json::HIGHLIGHTS_QUERY,
            "(pair key: (_) @property)",
        ],
        outline: &[],
    },
    Language {
        names: "*.toml Cargo.lock poetry.lock uv.lock",
        grammar: || tree_sitter_toml_ng::LANGUAGE.into(),
        spacing: Spacing::Free,
        colours: &[
            tree_sitter_toml_ng::HIGHLIGHTS_QUERY,
            "(pair (bare_key) @property)",
        ],
        outline: &[],
    },
    Language {
        names: "*.css",
        grammar: || tree_sitter_css::LANGUAGE.into(),
        spacing: Spacing::Touching(&["{", "}", ";", ",", ">"]),
        colours: &[tree_sitter_css::HIGHLIGHTS_QUERY],
        outline: &[],
    },
    Language {
        names: "*.sh *.bash *.zsh .bashrc .profile .envrc",
        grammar: || tree_sitter_bash::LANGUAGE.into(),
        spacing: Spacing::Shell,
        colours: &[tree_sitter_bash::HIGHLIGHT_QUERY],
        outline: &[],
    },
];

const RUST: &str = "
    (function_item name: (_) @name) @function
    (function_signature_item name: (_) @name) @function
    (macro_definition name: (_) @name) @function
    (struct_item name: (_) @name) @type
    (enum_item name: (_) @name) @type
    (union_item name: (_) @name) @type
    (trait_item name: (_) @name) @type
    (type_item name: (_) @name) @type
    (impl_item type: (_) @name) @scope
";

const ECMASCRIPT: &str = "
    (function_declaration name: (_) @name) @function
    (generator_function_declaration name: (_) @name) @function
    (method_definition name: (_) @name) @function
    (class_declaration name: (_) @name) @type
    (variable_declarator name: (identifier) @name value: (class)) @type
    (variable_declarator name: (identifier) @name value: (object)) @scope
    (variable_declarator
        name: (identifier) @name
        value: [(arrow_function) (function_expression) (generator_function)]) @function
    (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
    (assignment_expression
        left: (member_expression property: (_) @name)
        right: [(arrow_function) (function_expression)]) @function
";

const JAVASCRIPT: &str = "
    (field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
";

const TYPESCRIPT: &str = "
    (public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
    (function_signature name: (_) @name) @function
    (method_signature name: (_) @name) @function
    (abstract_method_signature name: (_) @name) @function
    (abstract_class_declaration name: (_) @name) @type
    (interface_declaration name: (_) @name) @type
    (type_alias_declaration name: (_) @name) @type
    (enum_declaration name: (_) @name) @type
    (internal_module name: (identifier) @name) @scope
";

const PYTHON: &str = "
    (function_definition name: (_) @name) @function
    (class_definition name: (_) @name) @type
    (type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
";

const GO: &str = "
    (function_declaration name: (_) @name) @function
    (method_declaration
        receiver: (parameter_list (parameter_declaration type: (_) @owner))
        name: (_) @name) @function
    (method_elem name: (_) @name) @function
    (type_spec name: (_) @name) @type
    (type_alias name: (_) @name) @type
";

const JAVA: &str = "
    (method_declaration name: (_) @name) @function
    (constructor_declaration name: (_) @name) @function
    (class_declaration name: (_) @name) @type
    (interface_declaration name: (_) @name) @type
    (enum_declaration name: (_) @name) @type
    (record_declaration name: (_) @name) @type
    (annotation_type_declaration name: (_) @name) @type
";

const RUBY: &str = "
    (method name: (_) @name) @function
    (singleton_method name: (_) @name) @function
    (class name: (_) @name) @type
    (module name: (_) @name) @type
";

const C: &str = "
    (function_definition declarator: (_) @name) @function
    (preproc_function_def name: (_) @name) @function
    (struct_specifier name: (_) @name body: (_)) @type
    (union_specifier name: (_) @name body: (_)) @type
    (enum_specifier name: (_) @name body: (_)) @type
    (type_definition declarator: (_) @name) @type
";

const CPP: &str = "
    (field_declaration declarator: (function_declarator declarator: (field_identifier) @name)) @function
    (class_specifier name: (_) @name body: (_)) @type
    (alias_declaration name: (_) @name) @type
";
