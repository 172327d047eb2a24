//! Finding a file's tests and helpers, and the markers that they take from the code around them.
//! No function's body is read here, but for those that set tests up.

use std::collections::HashSet;

use super::always_true::constant;
use super::assertions::{self, is_standard};
use super::item::Item;
use super::test_calls::TestCall;
use super::{Role, Skip, skips, tables};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Attribute, Code, Hash, MAX_DEPTH, Source, hash};

/// How many markers a test takes from the code around it.
const MAX_INHERITED: usize = 16;

/// A test, or something that tests use.
pub(super) struct Definition<'a> {
    pub role: Role,
    /// Its index among the definitions of its file.
    pub index: usize,
    /// Whether a later statement has taken its name.
    pub is_shadowed: bool,
    pub name: &'a str,
    /// Stands for the names of the classes, modules and groups around it.
    pub scope: Hash,
    pub whole: Code<'a>,
    /// Without its attributes.
    pub item: Code<'a>,
    pub attributes: Vec<Attribute<'a>>,
    pub body: Code<'a>,
    /// The skips of its declaration and of the code around it.
    pub skips: Vec<Skip>,
    /// The lists for each row of which it is declared.
    pub tables: Vec<Code<'a>>,
}

#[derive(Default)]
pub(super) struct Definitions<'a> {
    pub all: Vec<Definition<'a>>,
    /// The markers, such as `it.only`, that keep all other tests from running.
    pub only: Vec<Skip>,
    /// The skips in hooks that the runner calls for the tests of other files too.
    pub in_hooks: Vec<Skip>,
}

/// What the code around a definition says about it.
#[derive(Clone)]
struct Scope<'a> {
    name: Hash,
    depth: usize,
    skips: Vec<Skip>,
    /// The names that the file gives to markers that skip.
    aliases: Vec<&'a str>,
    tables: Vec<Code<'a>>,
    /// Whether the runner looks for tests here.
    is_collected: bool,
    /// Whether a function here that is no test is a helper, and not the code under test.
    has_helpers: bool,
    /// Whether this is a JUnit 3 class, whose tests are known by their names.
    is_test_case: bool,
    /// Whether this follows Ruby's `private`.
    is_private: bool,
}

impl Scope<'_> {
    fn skips_of(&self, attributes: &[Attribute<'_>]) -> Vec<Skip> {
        let skip = |it: &Attribute<'_>| {
            let by_alias = || {
                self.aliases
                    .contains(&it.name)
                    .then(|| Skip::new(it.whole, false))
            };
            skips::of_attribute(it).or_else(by_alias)
        };
        attributes
            .iter()
            .filter(|it| !it.is_inner)
            .filter_map(skip)
            .collect()
    }

    fn inner(&self, name: &str, skips: impl IntoIterator<Item = Skip>) -> Self {
        let mut inner = self.clone();
        if !name.is_empty() {
            inner.name = self.name.rotate_left(7) ^ hash(name);
        }
        inner.depth += 1;
        inner.skips.extend(skips);
        inner.skips.truncate(MAX_INHERITED);
        inner
    }
}

impl<'a> Definitions<'a> {
    /// `is_test_file` is false for Rust code with inline tests. `is_collected` is false for a file
    /// in which the runner does not look for tests.
    pub fn of(source: &'a Source<'a>, is_test_file: bool, is_collected: bool) -> Self {
        let code = source.code();
        let tag = (code.language() == Go).then(|| skips::of_build_tag(source));
        let scope = Scope {
            name: 0,
            depth: 0,
            skips: Vec::from_iter(tag.flatten()),
            aliases: Vec::new(),
            tables: Vec::new(),
            is_collected,
            has_helpers: is_test_file,
            is_test_case: false,
            is_private: false,
        };
        let mut found = Self::default();
        found.block(code, scope.clone());
        let is_script = matches!(code.language(), Python | JavaScript | Ruby)
            && found.all.iter().all(|it| it.role != Role::Test)
            && (code.statements().into_iter()).any(|it| assertions::find(it).is_some());
        if is_script {
            found.all.clear();
            found.add(Role::Test, "", code, code, &scope);
        }
        if found.all.iter().any(|it| it.role == Role::Test) {
            // Those tests carry the skips.
            found.in_hooks.clear();
        }
        found
    }

    fn block(&mut self, block: Code<'a>, scope: Scope<'a>) {
        if scope.depth > MAX_DEPTH {
            return;
        }
        let statements = block.statements();
        let items: Vec<_> = statements
            .iter()
            .map(|&it| Item::of(it.attributes().1))
            .collect();
        let setup = (statements.iter().zip(&items)).filter_map(|(&it, item)| item.skip_of_all(it));
        let mut scope = scope.inner("", setup);
        for (&statement, item) in statements.iter().zip(&items) {
            match item {
                Item::Other if scope.aliases.len() < MAX_INHERITED => {
                    scope.aliases.extend(skips::alias(statement));
                }
                Item::Function(name, _) if scope.depth == 1 && is_hook_of_all(statement, name) => {
                    self.in_hooks.extend(item.skip_of_all(statement));
                }
                _ => {}
            }
        }
        let bases = items.iter().filter_map(|item| match item {
            Item::Container(_, head, _) => Some(head.inside(2).words()),
            _ => None,
        });
        let bases: HashSet<_> = bases.flatten().collect();
        let mut functions = Vec::new();
        let mut unbound = HashSet::new();
        for (statement, item) in statements.into_iter().zip(items) {
            match item {
                Item::Function(name, body) => {
                    let role = role(statement, name, &scope);
                    let first = self.all.len();
                    self.add(role, name, statement, body, &scope);
                    functions.extend(first..self.all.len());
                }
                Item::Container(name, head, body) => {
                    let is_base = bases.contains(name);
                    self.container(statement, (name, is_base), head, body, &scope)
                }
                Item::Call(call) => self.call(statement, call, &scope),
                Item::Wrapper => self.wrapper(statement, &scope),
                Item::Other => {
                    // Minitest runs only public methods.
                    scope.is_private |= block.language() == Ruby && statement.text() == "private";
                    unbound.extend(unbound_name(statement));
                    self.other(statement, &scope);
                }
            }
        }
        if matches!(block.language(), Python | Ruby) {
            // Of two functions with one name, only the later exists.
            let mut seen = HashSet::new();
            for at in functions.into_iter().rev() {
                let function = &mut self.all[at];
                if unbound.contains(function.name) || !seen.insert(function.name) {
                    function.is_shadowed = function.role == Role::Test;
                    function.role = Role::Helper;
                }
            }
        }
    }

    fn add(
        &mut self,
        role: Role,
        name: &'a str,
        whole: Code<'a>,
        body: Code<'a>,
        scope: &Scope<'a>,
    ) {
        let role = match role {
            Role::Test if !scope.is_collected => Role::Helper,
            role => role,
        };
        let (attributes, item) = whole.attributes();
        let is_for_tests = scope.has_helpers || attributes.iter().any(Attribute::is_only_for_tests);
        if role != Role::Test && !is_for_tests {
            return;
        }
        let runs_tests = matches!(role, Role::Test | Role::Module);
        self.all.push(Definition {
            role,
            index: self.all.len(),
            is_shadowed: false,
            name,
            scope: scope.name,
            whole,
            item,
            body,
            skips: match runs_tests {
                true => (scope.skips.iter().cloned())
                    .chain(scope.skips_of(&attributes))
                    .collect(),
                false => Vec::new(),
            },
            tables: if runs_tests {
                scope.tables.clone()
            } else {
                Vec::new()
            },
            attributes,
        });
    }

    fn container(
        &mut self,
        whole: Code<'a>,
        (name, is_base): (&str, bool),
        head: Code<'a>,
        body: Code<'a>,
        scope: &Scope<'a>,
    ) {
        let attributes = whole.attributes().0;
        let mut inner = scope.inner(name, scope.skips_of(&attributes));
        inner.has_helpers |= attributes.iter().any(Attribute::is_only_for_tests);
        inner.is_private = false;
        inner.is_test_case = head.has(&["TestCase"]);
        inner.is_collected &= match whole.language() {
            Python if head.has(&["TestCase"]) => true,
            // pytest collects a class by its name, and gives it no assertion methods.
            Python if head.inside(2).is_empty() || head.inside(2).text() == "object" => {
                let needs_a_base = body
                    .words()
                    .any(|word| word != "assert" && is_standard(word));
                let has_constructor =
                    (body.top()).any(|at| body.from(at).starts_with(&["def", "__init__"]));
                (name.starts_with("Test") && !needs_a_base && !has_constructor)
                    || is_base
                    || name.contains("Mixin")
                    || name.contains("Base")
            }
            Java if scope.name != 0 => {
                head.has(&["static"]) || attributes.iter().any(|it| it.name == "Nested")
            }
            Ruby if head.at(0) == "class" => {
                head.has(&["<", "="]) || !(name.starts_with("Test") || name.ends_with("Test"))
            }
            _ => true,
        };
        if whole.language() == Java && head.has(&["abstract"]) {
            inner.skips.push(Skip::new(head, false));
        }
        self.block(body, inner);
    }

    fn call(&mut self, statement: Code<'a>, call: TestCall<'a>, scope: &Scope<'a>) {
        self.only
            .extend(call.is_only.then(|| Skip::new(call.head, true)));
        let mut inner = scope.inner(if call.is_group { call.title } else { "" }, call.skip);
        inner.tables.extend(call.table);
        if scope.aliases.contains(&call.head.at(0)) {
            inner.skips.push(Skip::new(call.head.to(1), false));
        }
        if call.is_group {
            return self.block(call.body, inner);
        }
        // A test without a body is only a plan for one.
        if call.body.is_empty() && !statement.texts().any(|it| matches!(it, "{" | "do")) {
            inner.skips.push(Skip::new(call.head, true));
        }
        self.add(Role::Test, call.title, statement, call.body, &inner);
    }

    fn wrapper(&mut self, statement: Code<'a>, scope: &Scope<'a>) {
        for clause in statement.clauses() {
            let head = clause.head;
            let is_condition = matches!(head.at(0), "if" | "unless" | "else" | "elif" | "elsif");
            let skip = is_condition.then(|| Skip::new(head, constant(head.from(1)) == Some(false)));
            let mut inner = scope.inner("", skip);
            inner.tables.extend(tables::iterated(head));
            for at in head.top().filter(|&at| head.opens(at)) {
                self.block(head.inside(at), inner.clone());
            }
            self.block(clause.body, inner);
        }
    }

    fn other(&mut self, statement: Code<'a>, scope: &Scope<'a>) {
        let item = statement.attributes().1;
        if let Some(at) = item.find(&["mod"]).filter(|_| item.language() == Rust) {
            self.add(Role::Module, item.at(at + 1), statement, item.to(0), scope);
        } else if let Some((name, value)) = item.assignment().filter(|_| scope.has_helpers) {
            self.add(Role::Table, name, statement, value, scope);
        } else if !matches!(item.at(0), "import" | "from" | "use" | "package") {
            self.add(Role::Setup, statement.text(), statement, item, scope);
        }
    }
}

/// Whether the runner calls the function `name` for every test of its package.
fn is_hook_of_all(statement: Code<'_>, name: &str) -> bool {
    let attributes = statement.attributes().0;
    name == "TestMain"
        || name.starts_with("pytest_")
        || attributes.iter().any(|it| it.arguments.has(&["autouse"]))
}

/// The Python function that `statement` hides from the runner, as `del test_a` does.
fn unbound_name(statement: Code<'_>) -> Option<&str> {
    match statement.at(0) {
        "del" => Some(statement.at(1)),
        name => (matches!(statement.at(1), "=") || statement.at(2) == "__test__").then_some(name),
    }
}

fn role(whole: Code<'_>, name: &str, scope: &Scope<'_>) -> Role {
    let (attributes, item) = whole.attributes();
    let is_marked = attributes.iter().any(Attribute::marks_test);
    let is_test = match whole.language() {
        Rust => is_marked,
        Python => {
            name.starts_with("test")
                && attributes
                    .iter()
                    .all(|it| !matches!(it.name, "fixture" | "property"))
        }
        Go => ["Test", "Fuzz", "Example"].iter().any(|prefix| {
            let rest = name.strip_prefix(prefix);
            name != "TestMain" && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        }),
        Java => {
            (is_marked || (scope.is_test_case && name.starts_with("test")))
                && item.find(&["private", "static"]).is_none()
                && (item.find(&["void"]).is_some() || attributes.iter().all(|it| it.name != "Test"))
        }
        Ruby => name.starts_with("test_") && !scope.is_private && item.at(0) != "private",
        JavaScript => false,
    };
    if is_test { Role::Test } else { Role::Helper }
}
