//! The terminal UI.
//!
//! An [`App`] holds the state, `keys` turn into calls on it, and `draw` paints it. All text is laid
//! out by [`crate::ui`], as it is for the commands.

mod alerts;
mod app;
mod bar;
mod book;
mod changes;
mod cursor;
mod decide;
mod dialog;
mod draw;
mod field;

mod footer;
mod go_to;
mod help;
mod keys;
mod land;
mod marks;
mod opening;
mod opinion;
mod paging;
mod panel;
mod queue;
mod refresh;
mod revert;
mod rounds;
mod screen;
mod search;
mod sidebar;
mod task;
mod thread;
mod undo;
mod work;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use lazy_core::TaskCode;
use ratatui::crossterm::event;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use self::app::App;
use self::screen::Screen;
use self::work::Message;
use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::{Outcome, unwritten};

/// How long the loop waits for a message before it checks the clock and the signals.
const TICK: Duration = Duration::from_millis(100);

/// Runs until the person leaves, starting at `task` or else at the inbox.
pub fn run(ui: &Ui, session: Session, task: Option<TaskCode>) -> Outcome {
    let (sender, messages) = mpsc::channel();
    let mut app = App::new(session, ui.theme(), sender.clone());
    match task {
        Some(code) => app.open(&code)?,
        None => app.show_inbox()?,
    }
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&signalled)).map_err(unwritten)?;
    }
    let mut screen = Screen::enter(ui.colour()).map_err(unwritten)?;
    read_input(sender);
    let outcome = serve(&mut app, &mut screen, &messages, &signalled);
    drop(screen);
    app.end_job();
    outcome
}

fn serve(
    app: &mut App,
    screen: &mut Screen,
    messages: &Receiver<Message>,
    signalled: &AtomicBool,
) -> Outcome {
    messages.try_iter().for_each(|message| app.receive(message));
    let mut has_changed = true;
    while !app.is_over && !signalled.load(Ordering::SeqCst) {
        if has_changed || app.job.is_some() {
            screen
                .draw(|size| draw::frame(app, size))
                .map_err(unwritten)?;
        }
        app.note_code_shown();
        app.start_background_work();
        app.follow_queue();
        has_changed = false;
        // Handle all pending messages before the next frame, so that a held key never lags.
        for message in messages
            .recv_timeout(TICK)
            .into_iter()
            .chain(messages.try_iter())
        {
            has_changed = true;
            app.receive(message);
        }
    }
    Ok(())
}

/// Input is read on a thread of its own, because that read may never return once the terminal
/// has hung up.
fn read_input(sender: Sender<Message>) {
    std::thread::spawn(move || {
        while let Ok(event) = event::read() {
            let _ = sender.send(Message::Input(event));
        }
        let _ = sender.send(Message::InputEnded);
    });
}
