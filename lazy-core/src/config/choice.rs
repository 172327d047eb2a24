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
        /// The command in `[agent] command`.
        Custom = "custom",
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
