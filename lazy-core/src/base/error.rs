//! The one error that use cases return.

use std::fmt;

use super::{Explanation, Problem};

/// The typed error of one operation, with the code that scripts match on.
pub trait Coded: std::error::Error + Send + Sync + 'static {
    /// A stable name in kebab case, such as `no-such-task`.
    fn code(&self) -> &'static str;

    /// The problems of a refused report. Empty for any other error.
    fn problems(&self) -> &[Problem] {
        &[]
    }

    /// The message for a page. An error must have one if its own text names a command or a flag
    /// that a page has a control for.
    fn explain(&self) -> Option<Explanation> {
        None
    }
}

/// Why a use case refused or failed. Its message names the cause and the next step.
///
/// `?` converts from an [`InvalidName`](crate::InvalidName), so a code can be parsed in the call.
#[derive(Debug)]
pub struct Error(Box<dyn Coded>);

impl Error {
    /// A stable name for the cause, such as `no-such-task`: the `code` of the JSON error.
    pub fn code(&self) -> &'static str {
        self.0.code()
    }

    /// Every problem in a report that [`Project::report`](crate::Project::report) refused. Any
    /// other error has none.
    pub fn problems(&self) -> &[Problem] {
        self.0.problems()
    }

    /// The message for a page.
    #[doc(hidden)]
    pub fn explain(&self) -> Explanation {
        (self.0.explain()).unwrap_or_else(|| Explanation::new(self.to_string()))
    }

    /// The operation's own error, for a frontend that has its own wording for some causes.
    #[doc(hidden)]
    pub fn cause<E: Coded>(&self) -> Option<&E> {
        let cause: &dyn std::error::Error = &*self.0;
        cause.downcast_ref()
    }
}

#[doc(hidden)]
impl<E: Coded> From<E> for Error {
    fn from(cause: E) -> Self {
        Self(Box::new(cause))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}

/// The result of a use case.
pub type Result<T> = std::result::Result<T, Error>;
