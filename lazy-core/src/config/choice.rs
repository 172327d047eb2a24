//! Settings whose value is one of a few words.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::base::text;

/// A word is not one that a setting takes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{}` is not one of: {}",
    text::visible_line(&text::shorten(.given, 80)),
    .words.join(", ")
)]
pub struct UnknownChoice {
    given: String,
    words: &'static [&'static str],
}

macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// The word for it in `lazy.toml` and on the command line.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = UnknownChoice;

            fn from_str(given: &str) -> Result<Self, UnknownChoice> {
                match given.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(UnknownChoice { given: given.into(), words: &[$($word),+] }),
                }
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "enum": [$($word),+] })
            }
        }
    };
}

choice! {
    /// Which tree the accept check runs on.
    #[derive(Default)]
    #[non_exhaustive]
    CheckIn {
        /// The task's own worktree.
        #[default]
        Worktree = "worktree",
        /// A fresh checkout of the exact merge result.
        Merge = "merge",
    }
}

choice! {
    /// How a task lands on its target.
    #[derive(Default)]
    #[non_exhaustive]
    MergeStyle {
        /// A merge commit, which keeps the task's commits.
        #[default]
        Merge = "merge",
        /// One commit.
        Squash = "squash",
    }
}

choice! {
    /// An agent that lazy can run.
    AgentName {
        /// Claude Code.
        Claude = "claude",
        /// Codex.
        Codex = "codex",
        /// Gemini CLI.
        Gemini = "gemini",
        /// OpenCode.
        Opencode = "opencode",
        /// Goose.
        Goose = "goose",
        /// GitHub Copilot CLI.
        Copilot = "copilot",
        /// Cursor CLI.
        Cursor = "cursor",
        /// The command in `[agent] command`, which speaks the Agent Client Protocol.
        Acp = "acp",
        /// The command in `[agent] command`.
        Custom = "custom",
    }
}

impl AgentName {
    /// Every agent, in the order in which a menu lists them.
    pub const ALL: &'static [Self] = &[
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Opencode,
        Self::Goose,
        Self::Copilot,
        Self::Cursor,
        Self::Acp,
        Self::Custom,
    ];

    /// Whether its program is the one in `[agent] command`.
    pub fn needs_command(self) -> bool {
        matches!(self, Self::Acp | Self::Custom)
    }
}

choice! {
    /// The program that hosts a repository's pull requests.
    ForgeKind {
        /// GitHub, or GitHub Enterprise.
        Github = "github",
        /// GitLab.
        Gitlab = "gitlab",
        /// Gitea, or Forgejo.
        Gitea = "gitea",
    }
}

choice! {
    CheckRunner {
        Host = "host",
        Container = "container",
    }
}

choice! {
    #[derive(Default)]
    RunnerType {
        #[default]
        Host = "host",
        Docker = "docker",
        Podman = "podman",
    }
}
