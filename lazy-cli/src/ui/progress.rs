//! Showing what a slow command is doing, and stopping it on a signal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lazy_core::internal::frontend::Output;
use lazy_core::internal::frontend::text::visible_line;
use lazy_core::{Cancel, Progress, Watch};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTTIN, SIGTTOU};

/// A token that Ctrl-C, a hang-up or `kill` cancels from now on, in place of ending the process.
pub fn cancel_on_signals() -> Cancel {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Without a handler the signal ends lazy at once, which is also safe.
        let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
    }
    flag.into()
}

/// tmux starts a command with these signals ignored, and a filter that inherits that cannot prompt
/// on the terminal. A handler acts as the default does, and is not inherited.
pub fn stop_on_background_reads() {
    for signal in [SIGTTIN, SIGTTOU] {
        let always = Arc::new(AtomicBool::new(true));
        let _ = signal_hook::flag::register_conditional_default(signal, always);
    }
}

/// A spinner on stderr with the step and its last line of output. It draws on a terminal only.
pub struct Meter {
    cancel: Cancel,
}

impl Meter {
    /// From now on Ctrl-C asks the use case to stop, so that it can end its processes first.
    pub fn new() -> Self {
        Self {
            cancel: cancel_on_signals(),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Runs `work`, showing its progress.
    pub fn during<T>(&self, work: impl FnOnce(&Watch) -> T) -> T {
        let style = ProgressStyle::with_template("{spinner} {prefix} ({elapsed}) {wide_msg}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        let shown = bar.clone();
        let watch = Watch::default()
            .with_cancel(self.cancel.clone())
            .with_observer(move |progress| match progress {
                Progress::Warning(text) => shown.suspend(|| super::Ui.warn(text)),
                _ if shown.is_hidden() => {}
                Progress::Step(step) => {
                    shown.reset();
                    shown.set_prefix(
                        lazy_core::internal::frontend::text::shorten(step, 60).into_owned(),
                    );
                    shown.set_message("");
                    shown.enable_steady_tick(Duration::from_millis(100));
                }
                Progress::Output(bytes) => {
                    let Output(tail) = Output::from(&bytes[bytes.len().saturating_sub(400)..]);
                    if let Some(line) = tail.lines().rfind(|line| !line.trim().is_empty()) {
                        shown.set_message(visible_line(line.trim()).into_owned());
                    }
                }
                Progress::Idle => {
                    shown.disable_steady_tick();
                    shown.finish_and_clear();
                }
                _ => {}
            });
        let result = work(&watch);
        bar.finish_and_clear();
        result
    }
}
