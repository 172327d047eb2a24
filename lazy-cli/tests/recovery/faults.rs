//! A failure at each port call of an accept.

use std::sync::Arc;

use lazy_core::{AcceptOptions, Actor};

use super::Scene;
use super::ports::{Calls, Fault, open};
use crate::common::accepting::lands;
use crate::common::scale;

/// The calls that change something, and so can also fail after they have.
const EFFECTS: [&str; 9] = [
    "Git::commit",
    "Git::delete_branch",
    "Git::keep",
    "Landing::advance",
    "Landing::finish",
    "Process::run",
    "Store::append",
    "Worktrees::remove",
    "Worktrees::scratch",
];

/// Whether the accept says that the task landed.
fn accept(scene: &Scene, calls: &Arc<Calls>) -> Option<bool> {
    let (project, code) = (open(&scene.env, calls), scene.code().parse().unwrap());
    let acceptance = project.accept(&Actor::Owner, &code, &AcceptOptions::default());
    acceptance.ok().map(|acceptance| acceptance.accepted())
}

/// Calls that only read are skipped unless `reads`.
fn fail_each_call(config: &str, reads: bool) {
    let (mut scene, calls) = (Scene::new(config), Arc::default());
    assert_eq!(accept(&scene, &calls), Some(true));
    assert!(scene.settle("no failure"));
    let counts = calls.counts.lock().unwrap().clone();
    assert!(counts.contains_key("Landing::advance"));
    for (method, count) in counts {
        let sides: &[bool] = match (EFFECTS.contains(&method), reads) {
            (true, _) => &[false, true],
            (false, true) => &[false],
            (false, false) => &[],
        };
        for (after, nth) in sides
            .iter()
            .flat_map(|&after| (1..=count).map(move |nth| (after, nth)))
        {
            let fault = Fault { method, nth, after };
            let said = accept(
                &scene,
                &Arc::new(Calls {
                    fault: Some(fault),
                    ..Calls::default()
                }),
            );
            let accepted = scene.settle(&format!("{fault:?}"));
            assert!(said.is_none_or(|said| said == accepted), "{fault:?}");
        }
    }
    lands(&scene.env, &[&scene.code()]);
    assert!(scene.settle("the last accept"));
}

#[test]
fn with_a_check_in_the_worktree() {
    fail_each_call("[automation]\naccept_check = 'true'", true);
}

#[test]
fn with_a_check_of_the_merge_and_a_squash() {
    fail_each_call(
        "[automation]\naccept_check = 'true'\naccept_check_in = 'merge'\n[git]\nmerge_style = 'squash'",
        scale(false, true),
    );
}
