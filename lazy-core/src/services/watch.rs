//! Progress reporting and cancellation for slow use cases.

use std::fmt;
use std::sync::Arc;

use super::TaskError;
use crate::ports::Cancel;
use crate::task::Actor;

/// Something that a slow use case is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A new step has begun, described in one line for the user.
    Step(&'a str),
    /// The command of that step printed these bytes. They may contain escape sequences.
    Output(&'a [u8]),
    /// The step is over. A filter or a signing program may prompt on the terminal now, so clear any
    /// spinner.
    Idle,
    /// Something failed that does not stop the use case, such as a `post-checkout` hook.
    Warning(&'a str),
}

/// An observer and a cancel token. The default reports nothing and is never cancelled.
///
/// ```
/// use lazy_core::{AcceptOptions, Cancel, Progress, Watch};
///
/// let cancel = Cancel::new();
/// let watch = Watch::default().with_cancel(cancel.clone()).with_observer(|progress| {
///     if let Progress::Step(step) = progress {
///         eprintln!("{step}");
///     }
/// });
/// let options = AcceptOptions::default().with_watch(watch);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Watch {
    observer: Option<Arc<Observer>>,
    pub(crate) cancel: Cancel,
    /// Whether git must not prompt, since nobody is at the terminal of this process.
    pub(crate) is_unattended: bool,
}

type Observer = dyn Fn(Progress<'_>) + Send + Sync;

impl Watch {
    /// Reports all progress to `observer`.
    pub fn with_observer(self, observer: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self {
            observer: Some(Arc::new(observer)),
            ..self
        }
    }

    /// Stops once `cancel` is cancelled.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub(crate) fn unattended(self) -> Self {
        Self {
            is_unattended: true,
            ..self
        }
    }

    /// Only the owner is at the terminal.
    pub(crate) fn attended_by(self, actor: &Actor) -> Self {
        match actor {
            Actor::Owner => self,
            _ => self.unattended(),
        }
    }

    pub(crate) fn tell(&self, progress: Progress<'_>) {
        if let Some(observer) = &self.observer {
            observer(progress);
        }
    }

    /// Fails if the use case has been cancelled.
    pub(crate) fn proceed(&self) -> Result<(), TaskError> {
        match self.cancel.is_cancelled() {
            true => Err(TaskError::Interrupted),
            false => Ok(()),
        }
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch")
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
