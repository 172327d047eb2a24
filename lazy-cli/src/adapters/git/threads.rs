//! Running jobs in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use lazy_core::internal::adapter::PortResult;

/// Adjacent items are kept together in runs of this many, since they tend to share a directory.
const RUN: usize = 16;

/// Runs two jobs in parallel.
pub fn both<A: Send, B>(
    first: impl FnOnce() -> PortResult<A> + Send,
    second: impl FnOnce() -> PortResult<B>,
) -> PortResult<(A, B)> {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        Ok((joined(first)?, second?))
    })
}

/// How many threads to use for `items`, if each thread needs at least `least` items to be
/// worthwhile.
pub fn count(items: usize, least: usize) -> usize {
    match items.div_ceil(least) {
        few @ (0 | 1) => few,
        most => thread::available_parallelism().map_or(1, |cores| most.min(cores.get())),
    }
}

/// Runs `work` on `threads` threads, and gives each its number.
pub fn each<R: Send>(threads: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    each_while(threads, work, || ())
}

/// Like [`each`], and this thread runs `meanwhile` before it waits.
///
/// It has no share of its own. A scheduler may keep one new thread on the core of its parent for
/// milliseconds, but it spreads two.
fn each_while<R: Send>(
    threads: usize,
    work: impl Fn(usize) -> R + Sync,
    meanwhile: impl FnOnce(),
) -> Vec<R> {
    if threads < 2 {
        return (0..threads).map(work).collect();
    }
    thread::scope(|scope| {
        let work = &work;
        let all = Vec::from_iter((0..threads).map(|n| scope.spawn(move || work(n))));
        meanwhile();
        all.into_iter().map(joined).collect()
    })
}

/// Distributes `items` over at most one thread per core, and one per `least` items.
pub fn deal<T: Sync, R: Send>(
    items: &[T],
    least: usize,
    work: impl Fn(Vec<&T>) -> R + Sync,
) -> Vec<R> {
    let threads = count(items.len(), least);
    let hand = |n| items.chunks(RUN).skip(n).step_by(threads).flatten();
    each(threads, |n| work(hand(n).collect()))
}

/// Maps `items` in order. Each thread takes the next item when it is free, so one that starts late
/// holds nothing up.
pub fn map<T: Sync, R: Send>(items: &[T], least: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        Some((at, work(items.get(at)?)))
    };
    let take_all = || Vec::from_iter(std::iter::from_fn(take));
    let mut done = Vec::new();
    let others = each_while(
        count(items.len(), least),
        |_| take_all(),
        || done = take_all(),
    );
    done.extend(others.into_iter().flatten());
    done.sort_unstable_by_key(|&(at, _)| at);
    done.into_iter().map(|(_, result)| result).collect()
}

/// A thread's result. A panic is propagated to this thread.
fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_item_goes_to_exactly_one_thread() {
        for count in [0, 1, 17, 1000] {
            let items: Vec<usize> = (0..count).collect();
            let mut dealt =
                super::deal(&items, 8, |hand| Vec::from_iter(hand.into_iter().copied())).concat();
            dealt.sort_unstable();
            assert_eq!(dealt, items);
            assert_eq!(super::map(&items, 8, |&item| item), items);
        }
    }
}
