//! The one error that use cases return.

use std::fmt;

/// A typed error of one operation, with the code by which scripts know it.
pub trait Coded: std::error::Error + Send + Sync + 'static {
    /// A stable name in kebab case, such as `no-such-task`.
    fn code(&self) -> &'static str;
}

/// Why a use case refused or failed. Its message names the cause and the next step.
#[derive(Debug)]
pub struct Error {
    code: &'static str,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

impl Error {
    /// A stable name for the cause, such as `no-such-task`: the `code` of the JSON error.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The operation's own error, for a surface that words some causes its own way.
    #[doc(hidden)]
    pub fn cause<E: Coded>(&self) -> Option<&E> {
        self.cause.downcast_ref()
    }
}

#[doc(hidden)]
impl<E: Coded> From<E> for Error {
    fn from(cause: E) -> Self {
        let code = cause.code();
        let cause = Box::new(cause);
        Self { code, cause }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

/// The result of a use case.
pub type Result<T> = std::result::Result<T, Error>;
