//! A review and a question in a container.

use rustix::process::{Pid, Signal, kill_process};

use super::rig::{Rig, scripted};
use crate::common::{read, wait_until};
use crate::opinion::leftovers;

const AGENT: &str = r#"case $LAZY_STEP in
    review)
        test -d /git && test ! -e "$LAZY_REPOSITORY/lazy" && test ! -e "$LAZY_REPOSITORY/refs"
        if touch "$LAZY_REPOSITORY/objects/mine" || call lazy_final; then exit 1; fi
        call lazy_comment '{"file":"f","line":1,"body":"Hm."}'
        git show --format= --name-only ;;
    ask) case $prompt in *Slowly*) echo Begun.; sleep 1000 ;; *) cat f ;; esac ;;
esac"#;

#[test]
fn both_run_in_a_container_that_has_only_their_checkout() {
    let Some(rig) = Rig::new() else { return };
    rig.env.task("t", &[("f", "one\n")]);
    rig.config(&scripted(AGENT), &[]);

    let reviewed = rig
        .lazy(&["review", "t", "--wait", "--json"])
        .success()
        .json();
    assert_eq!(reviewed["review"]["message"], "f");
    assert_eq!(reviewed["comments"][0]["status"], "suggested");
    assert_eq!(rig.lazy(&["ask", "t", "What?"]).success().stdout, "one\n");
    assert!(rig.containers().is_empty() && leftovers(&rig.env).is_empty());

    std::thread::scope(|scope| {
        let asking = scope.spawn(|| rig.lazy(&["ask", "t", "Slowly?"]));
        let home = rig.env.repo.join(".git/lazy/consultations/t.3");
        wait_until("it has spoken", || home.join("spoken").exists());
        let supervisor = Pid::from_raw(read(&home, "supervisor").parse().unwrap());
        kill_process(supervisor.unwrap(), Signal::KILL).unwrap();
        asking.join().unwrap().refused("was killed");
    });
    wait_until("its container is gone", || rig.containers().is_empty());
    assert_eq!(leftovers(&rig.env), [""; 0]);
}
