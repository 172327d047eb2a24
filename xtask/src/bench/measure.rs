//! What one run costs.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    /// The peak, in bytes, of the largest process.
    pub memory: u64,
}

impl Cost {
    /// Runs `commands` one after another, reading their output through a pipe.
    pub fn of(commands: impl IntoIterator<Item = Command>) -> Result<Self> {
        let mut cost = Self::default();
        for mut command in commands {
            let start = Instant::now();
            let mut child = command
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            io::copy(
                &mut child.stdout.take().expect("stdout is piped"),
                &mut io::sink(),
            )?;
            let used = child.wait4()?;
            cost.time += start.elapsed();
            cost.memory = cost.memory.max(used.rusage.maxrss);
            ensure!(
                used.status.success(),
                "{command:?} ended with {}",
                used.status
            );
        }
        Ok(cost)
    }

    /// The time that `work` takes.
    pub fn timing(work: impl FnOnce() -> Result<()>) -> Result<Self> {
        let start = Instant::now();
        work()?;
        Ok(Self {
            time: start.elapsed(),
            memory: 0,
        })
    }

    pub fn millis(self) -> f64 {
        self.time.as_secs_f64() * 1000.0
    }

    pub fn megabytes(self) -> f64 {
        self.memory as f64 / 1e6
    }
}

/// The median cost of each of `sides`. They take turns, so that a busy moment affects all of them
/// equally, and the first round only warms the file system's cache.
pub fn medians<const N: usize>(
    runs: usize,
    mut sides: [&mut dyn FnMut() -> Result<Cost>; N],
) -> Result<[Cost; N]> {
    let mut costs: [Vec<Cost>; N] = std::array::from_fn(|_| Vec::new());
    for round in 0..=runs {
        for (side, costs) in sides.iter_mut().zip(&mut costs) {
            costs.extend(Some(side()?).filter(|_| round > 0));
        }
    }
    Ok(costs.map(|costs| Cost {
        time: median(costs.iter().map(|cost| cost.time).collect()),
        memory: median(costs.iter().map(|cost| cost.memory).collect()),
    }))
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort();
    values[values.len() / 2]
}
