//! The numbered ids of a task's comments and raised items.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! numbered_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub usize);

        impl $name {
            /// Reads the id as it is shown, or as a bare number.
            pub fn parse(given: &str) -> Option<Self> {
                let given = given.trim().to_ascii_lowercase();
                given.strip_prefix($prefix).unwrap_or(&given).parse().ok().map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    };
}

numbered_id!(
    /// A comment of one task: `c1`, `c2`, and so on.
    CommentId, "c"
);
numbered_id!(
    /// A raised item of one task: `r1`, `r2`, and so on.
    RaisedId, "r"
);
