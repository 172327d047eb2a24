//! The planner, run against a model of a repository, beside checking one task at a time.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A tree is the set of tasks that are merged into it.
type Tree = BTreeSet<usize>;

#[derive(Debug, Default)]
struct Outcome {
    landed: Vec<usize>,
    /// Each refused task, with the target's tree at the time.
    refused: Vec<(usize, Tree)>,
    /// Each tree that the target moved to.
    moves: Vec<Tree>,
    runs: usize,
}

fn branch(name: &str) -> BranchName {
    name.parse().unwrap()
}

fn waiting(target: &BranchName) -> Waiting<'_> {
    Waiting {
        target,
        branch: None,
        lands_alone: false,
    }
}

fn pick(queue: &[Waiting<'_>], busy: &[usize]) -> Vec<usize> {
    let take = |at| Ok::<_, Infallible>(!busy.contains(&at));
    Planner::default().next_batch(queue, |_| 32, take).unwrap()
}

/// Does what the worker does: merges a batch, sets conflicts aside, and follows the steps.
fn through_queue(
    tasks: usize,
    most: usize,
    passes: impl Fn(&Tree) -> bool,
    conflicts: impl Fn(&Tree, usize) -> bool,
) -> Outcome {
    let (main, mut queue) = (branch("main"), Vec::from_iter(0..tasks));
    let (mut planner, mut outcome) = (Planner::default(), Outcome::default());
    let (mut target, mut results) = (Tree::new(), HashMap::new());
    while !queue.is_empty() {
        let entries = vec![waiting(&main); queue.len()];
        let batch = planner.next_batch(&entries, |_| most, |_| Ok::<_, Infallible>(true));
        let (mut tree, mut merged, mut trees) = (target.clone(), Vec::new(), Vec::new());
        for task in Vec::from_iter(batch.unwrap().into_iter().map(|at| queue[at])) {
            if conflicts(&target, task) {
                queue.retain(|&other| other != task);
            } else if !conflicts(&tree, task) {
                tree.insert(task);
                merged.push(task);
                trees.push(tree.clone());
            }
        }
        while !merged.is_empty() {
            let passed = Vec::from_iter(trees.iter().map(|tree| results.get(tree).copied()));
            match batch_step(&passed) {
                BatchStep::Check(n) => {
                    assert_eq!(
                        results.insert(trees[n - 1].clone(), passes(&trees[n - 1])),
                        None
                    );
                    outcome.runs += 1;
                    continue;
                }
                BatchStep::Land(n) => {
                    target = trees[n - 1].clone();
                    outcome.moves.push(target.clone());
                    outcome.landed.extend(&merged[..n]);
                    queue.retain(|task| !target.contains(task));
                    planner.landed(n);
                }
                BatchStep::RefuseFirst => {
                    outcome.refused.push((merged[0], target.clone()));
                    queue.retain(|&task| task != merged[0]);
                    planner.refused();
                }
            }
            break;
        }
    }
    outcome
}

fn one_by_one(
    tasks: usize,
    passes: impl Fn(&Tree) -> bool,
    conflicts: impl Fn(&Tree, usize) -> bool,
) -> Vec<usize> {
    let mut target = Tree::new();
    for task in 0..tasks {
        if !conflicts(&target, task) && target.insert(task) && !passes(&target) {
            target.remove(&task);
        }
    }
    target.into_iter().collect()
}

fn no_conflicts(_: &Tree, _: usize) -> bool {
    false
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A tree fails if it holds every task of a fault: one bad task, or several that break together.
    #[test]
    fn the_same_tasks_land_as_one_by_one(
        tasks in 1..40usize,
        most in 1..40usize,
        faults in vec(vec(0..40usize, 1..4), 0..12),
        clashes in vec((0..40usize, 0..40usize), 0..12),
    ) {
        let passes = |tree: &Tree| !faults.iter().any(|fault| fault.iter().all(|task| tree.contains(task)));
        let conflicts = |tree: &Tree, task| {
            clashes.iter().any(|&(a, b)| (a == task && tree.contains(&b)) || (b == task && tree.contains(&a)))
        };
        let outcome = through_queue(tasks, most, passes, conflicts);
        prop_assert_eq!(&outcome.landed, &one_by_one(tasks, passes, conflicts));
        prop_assert!(outcome.runs <= 2 * tasks + 12, "{outcome:?}");
    }

    /// Here any tree may fail, so a later task can also fix an earlier one.
    #[test]
    fn the_target_only_moves_to_a_tree_that_passed(
        tasks in 1..30usize,
        most in 1..30usize,
        weights in vec(0..7usize, 30),
    ) {
        let passes = |tree: &Tree| tree.iter().map(|&task| weights[task]).sum::<usize>() % 7 < 4;
        let outcome = through_queue(tasks, most, passes, no_conflicts);
        prop_assert!(outcome.moves.iter().all(passes));
        prop_assert!(outcome.landed.is_sorted());
        prop_assert_eq!(outcome.landed.len() + outcome.refused.len(), tasks);
        for (task, mut tree) in outcome.refused {
            prop_assert!(tree.insert(task) && !passes(&tree) && !outcome.landed.contains(&task));
        }
    }
}

#[test]
fn twenty_tasks_take_one_run_and_seven_at_most_with_a_bad_one() {
    let green = through_queue(20, 32, |_| true, no_conflicts);
    assert_eq!((green.runs, green.moves.len()), (1, 1));
    for bad in 0..20 {
        let outcome = through_queue(20, 32, |tree| !tree.contains(&bad), no_conflicts);
        assert!(
            outcome.runs <= 7 && outcome.landed.len() == 19,
            "{outcome:?}"
        );
    }
}

#[test]
fn a_broken_target_costs_little_more_than_one_run_for_each_task() {
    assert_eq!(through_queue(20, 32, |_| false, no_conflicts).runs, 28);
}

#[test]
fn a_batch_of_one_checks_every_commit() {
    let outcome = through_queue(20, 1, |_| true, no_conflicts);
    assert_eq!((outcome.runs, outcome.moves.len()), (20, 20));
}

#[test]
fn a_batch_has_one_target_and_a_parent_waits_for_its_subtask() {
    let (main, parent_branch) = (branch("main"), branch("lazy/parent"));
    let (plain, subtask) = (waiting(&main), waiting(&parent_branch));
    let parent = Waiting {
        branch: Some(&parent_branch),
        ..plain
    };
    assert_eq!(pick(&[plain, subtask, parent, plain], &[]), [0, 3]);
    assert_eq!(pick(&[subtask, parent, plain], &[0]), [2]);
    assert_eq!(pick(&[parent, subtask, plain], &[]), [0, 2]);
}

#[test]
fn a_task_that_skips_the_check_lands_alone() {
    let main = branch("main");
    let (plain, alone) = (
        waiting(&main),
        Waiting {
            lands_alone: true,
            ..waiting(&main)
        },
    );
    assert_eq!(pick(&[plain, plain, alone, plain], &[]), [0, 1]);
    assert_eq!(pick(&[alone, plain], &[]), [0]);
}
