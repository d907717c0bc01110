//! The memory that a run's processes hold together.

use std::fs;
use std::time::Duration;

use crate::smt::Stop;

const INTERVAL: Duration = Duration::from_millis(10);

/// Runs `work`, and gives the most megabytes that our descendants were seen to hold at once.
/// `None` on a system that does not list them under /proc.
pub(super) fn peak_during<T>(work: impl FnOnce() -> T) -> (T, Option<f64>) {
    let over = Stop::new();
    std::thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let mut peak = 0;
            while over.wait(INTERVAL).is_none() {
                peak = peak.max(kilobytes_below("self"));
            }
            (peak > 0).then(|| peak as f64 / 1024.0)
        });
        let result = work();
        over.cancel();
        (result, sampler.join().unwrap_or(None))
    })
}

fn kilobytes_below(process: &str) -> u64 {
    let threads = fs::read_dir(format!("/proc/{process}/task"));
    let threads = threads.into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let children: String = lists.collect();
    (children.split_whitespace())
        .map(|child| kilobytes_of(child).unwrap_or(0) + kilobytes_below(child))
        .sum()
}

fn kilobytes_of(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let (_, resident) = status.split_once("VmRSS:")?;
    resident.split_whitespace().next()?.parse().ok()
}
