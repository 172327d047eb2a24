//! Every key of `lazy.toml`, with its type, default and description.
//!
//! `x-holds` tells [`super::values`] what a string, or each string of a list, must contain.

use std::borrow::Cow;
use std::time::Duration;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::choice::{AgentName, CheckIn, CheckRunner, ForgeKind, MergeStyle, RunnerType};
use crate::base::Pattern;

/// A week.
pub const MAX_SECONDS: u64 = 7 * 24 * 60 * 60;

/// A project's settings for lazy.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "lazy.toml")]
pub struct Settings {
    pub automation: Automation,
    pub permissions: Permissions,
    pub checks: Checks,
    pub evidence: Evidence,
    pub review: Review,
    pub git: Git,
    pub forge: Forge,
    pub queue: Queue,
    pub notify: Notify,
    pub worktrees: Worktrees,
    pub agent: Agent,
    pub runner: Runner,
}

/// What must pass, and be kept up to date, before a task is merged.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Automation {
    /// A shell command that accept runs before the merge. A non-zero exit refuses the accept.
    #[schemars(extend("x-holds" = "command"))]
    pub accept_check: Option<String>,
    /// Seconds that the check may take. A timeout refuses the accept.
    pub accept_check_timeout: Seconds<300>,
    /// Check the merge result in the task's own worktree, or in a fresh checkout.
    pub accept_check_in: CheckIn,
    /// Run the check on the host, or in the container of the `runner` table. The default is the
    /// container, if there is one.
    pub accept_check_runner: Option<CheckRunner>,
    pub pre_accept: PreAccept,
    /// Files that a task should update, or say why it did not.
    pub maintain: Vec<MaintainedGroup>,
}

/// Commands that run after the check, under the runner. Each must pass.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PreAccept {
    /// Whether the commands run.
    pub enabled: bool,
    /// Shell commands, run in order.
    #[schemars(extend("x-holds" = "command"))]
    pub commands: Vec<String>,
    /// Seconds that each command may take.
    pub timeout: Seconds<600>,
}

/// Files that a task should update, or say why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct MaintainedGroup {
    /// The group's name.
    #[schemars(extend("x-holds" = "name"))]
    pub title: String,
    /// A file, a directory or a glob, from the repository's root. Case is ignored.
    #[serde(deserialize_with = "pattern")]
    #[schemars(with = "String", extend("x-holds" = "pattern"))]
    pub pattern: Pattern,
    /// What the agent is told about these files.
    pub instructions: Option<String>,
}

/// Files whose change a person must approve.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Permissions {
    /// Files, directories or globs, from the repository's root. Case is ignored.
    #[serde(deserialize_with = "patterns")]
    #[schemars(with = "Vec<String>", extend("x-holds" = "pattern"))]
    pub protected: Vec<Pattern>,
    /// Whether a new file that matches needs approval too.
    pub protect_new: bool,
}

/// Commands whose result is shown to the reviewer, and never blocks.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checks {
    /// A shell command that runs after each turn.
    #[schemars(extend("x-holds" = "command"))]
    pub post_turn: Option<String>,
}

/// How lazy tests a task's tests. The reviewer sees the findings; they never block.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// Whether a passing check is followed by a run with the target's tests, and one with its code.
    pub run: bool,
    /// The test files, in place of each language's conventions: files, directories or globs.
    #[serde(deserialize_with = "patterns")]
    #[schemars(with = "Vec<String>", extend("x-holds" = "pattern"))]
    pub tests: Vec<Pattern>,
    /// An lcov or Cobertura file that the check writes, from the repository's root.
    #[schemars(extend("x-holds" = "path"))]
    pub coverage: Option<String>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self {
            run: true,
            tests: Vec::new(),
            coverage: None,
        }
    }
}

/// What a review must cover, and which agent gives a second opinion.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Review {
    /// Whether accept needs a current sign-off on every region.
    pub require_sign_off: bool,
    /// An agent that reviews each finished turn, and suggests comments.
    pub agent: Option<AgentName>,
    /// The program and arguments of a `custom` reviewer. The default is `command` of the `agent` table.
    pub command: Vec<String>,
}

/// How tasks land.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Git {
    /// Land a task as a merge commit, or as one commit.
    pub merge_style: MergeStyle,
    /// Whether accept pushes the merge to the target's upstream branch, before it moves the target.
    pub push: bool,
    /// Seconds between two pulls of a running dashboard. With 0, it never pulls.
    pub pull_interval: Count<300, 0, 86_400>,
    /// Seconds that a fetch or a push may take.
    pub remote_timeout: Seconds<300>,
}

/// The server that has the pull requests. The public ones need no setting.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Forge {
    /// What the remote's server runs. Forgejo is `gitea`.
    pub kind: Option<ForgeKind>,
    /// The address of its front page, if the remote's URL does not tell its port or path. It must be
    /// on the remote's host.
    #[schemars(extend("x-holds" = "name"))]
    pub url: Option<String>,
}

/// The queue, which accepts tasks in the background.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Queue {
    /// The most tasks that are checked together. With 1, every commit is checked.
    pub batch: Count<32, 1, 128>,
}

/// How you are told of work that ends in the background.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Notify {
    /// A shell command that runs on the host when a task parks or the queue decides. The facts are
    /// in `LAZY_EVENT`, `LAZY_TASK` and other variables.
    #[schemars(extend("x-holds" = "command"))]
    pub command: Option<String>,
}

/// The worktrees that lazy creates.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Worktrees {
    /// The directory for worktrees, outside the repository. The default is under
    /// `$XDG_DATA_HOME/lazy`.
    #[schemars(extend("x-holds" = "name"))]
    pub dir: Option<String>,
    /// Ignored files to copy from the main checkout into a new worktree: paths or globs.
    #[schemars(extend("x-holds" = "path"))]
    pub copy: Vec<String>,
    /// A shell command that runs once in a new worktree.
    #[schemars(extend("x-holds" = "command"))]
    pub setup: Option<String>,
    /// Seconds that `setup` may take.
    pub setup_timeout: Seconds<600>,
}

/// The agent that runs turns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agent {
    /// The agent to run. The default is the first one found on `PATH`.
    pub name: Option<AgentName>,
    /// The program and arguments of the `acp` or `custom` agent.
    pub command: Vec<String>,
    /// Seconds that each step may take.
    pub timeout: Seconds<7200>,
    /// Seconds that each step may spend waiting for rate limits. With 0, a rate limit fails the turn.
    pub rate_limit_wait: Count<21_600, 0, 604_800>,
    /// How many times in a turn the agent is given a failed check to fix.
    pub check_attempts: Count<2, 0, 10>,
    /// The most turns that run at once. Further starts wait for a free agent. The default is no limit.
    pub max_parallel: Option<Count<1, 1, 1000>>,
}

/// Where steps, `setup`, `post_turn` and `pre_accept` commands run.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Runner {
    /// The host, or a container engine.
    pub r#type: RunnerType,
    /// The container's image.
    #[schemars(extend("x-holds" = "name"))]
    pub image: Option<String>,
    /// More arguments for the engine's `run`.
    pub run_args: Vec<String>,
}

/// A time limit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Seconds<const DEFAULT: u64>(u64);

impl<const DEFAULT: u64> Default for Seconds<DEFAULT> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<const DEFAULT: u64> From<Seconds<DEFAULT>> for Duration {
    fn from(seconds: Seconds<DEFAULT>) -> Self {
        Self::from_secs(seconds.0)
    }
}

impl<const DEFAULT: u64> JsonSchema for Seconds<DEFAULT> {
    fn schema_name() -> Cow<'static, str> {
        "Seconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": 1, "maximum": MAX_SECONDS })
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count<const DEFAULT: usize, const MIN: usize, const MAX: usize>(usize);

impl<const DEFAULT: usize, const MIN: usize, const MAX: usize> Default
    for Count<DEFAULT, MIN, MAX>
{
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<const DEFAULT: usize, const MIN: usize, const MAX: usize> From<Count<DEFAULT, MIN, MAX>>
    for usize
{
    fn from(count: Count<DEFAULT, MIN, MAX>) -> Self {
        count.0
    }
}

impl<const DEFAULT: usize, const MIN: usize, const MAX: usize> JsonSchema
    for Count<DEFAULT, MIN, MAX>
{
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

fn pattern<'de, D: Deserializer<'de>>(from: D) -> Result<Pattern, D::Error> {
    Pattern::loose(&String::deserialize(from)?).map_err(D::Error::custom)
}

fn patterns<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Pattern>, D::Error> {
    let texts = Vec::<String>::deserialize(from)?;
    let patterns = texts.iter().map(|text| Pattern::loose(text));
    patterns.collect::<Result<_, _>>().map_err(D::Error::custom)
}

/// The JSON Schema of [`Settings`], with all references inlined.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(forbid_null));
    settings
        .into_generator()
        .into_root_schema_for::<Settings>()
        .to_value()
}

/// TOML has no null: an optional key is left out.
fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}
