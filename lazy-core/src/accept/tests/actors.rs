//! What each actor may do.

use super::*;

#[test]
fn each_actor_may_take_exactly_these_actions() {
    let actions = [
        Action::Report,
        Action::Work,
        Action::Direct,
        Action::End,
        Action::Decide,
    ];
    let agent = |code| Actor::Agent(name(code));
    let by_agent = task("Goal", Who::Agent(name("parent")), Some("parent"), []);
    let by_person = task("Goal", Who::Lazy, Some("parent"), []);
    let moved_away = task("Goal", Who::Agent(name("parent")), None, []);
    for (actor, task, allowed) in [
        (Actor::Owner, &by_agent, "Work Direct End Decide"),
        (member(Role::Reviewer), &by_agent, "Work Direct End Decide"),
        (member(Role::Viewer), &by_agent, ""),
        (Actor::Lead, &by_agent, "Work Direct End"),
        (Actor::TrustedLead, &by_agent, "Work Direct End"),
        (Actor::Step(name("sub")), &by_agent, "Work"),
        (Actor::Step(name("parent")), &by_person, "Work"),
        (Actor::Step(name("parent")), &by_agent, "Work Direct"),
        (agent("sub"), &by_agent, "Report Work"),
        (agent("parent"), &by_agent, "Work Direct End"),
        (agent("parent"), &by_person, ""),
        (agent("parent"), &moved_away, ""),
        (agent("other"), &by_agent, ""),
    ] {
        let found = actions
            .iter()
            .filter(|&&action| actor.may(action, Some(task)).is_ok());
        let found: Vec<_> = found.map(|action| format!("{action:?}")).collect();
        assert_eq!(found.join(" "), allowed, "{actor:?}");
    }
    assert_eq!(agent("parent").may(Action::Direct, None), Ok(()));
}
