//! The results, printed as a Markdown table while they come in.

use super::measure::Cost;

pub struct Table {
    pub runs: usize,
}

impl Table {
    pub fn begin(runs: usize) -> Self {
        println!(
            "| Work | Input | lazy | Baseline | Ratio | Target | Met |\n|---|---|--:|--:|--:|--:|---|"
        );
        Self { runs }
    }

    /// A row whose time may be at most `target` times the baseline's.
    pub fn time(&self, work: &str, input: &str, [lazy, baseline]: [Cost; 2], target: f64) {
        self.row(
            work,
            input,
            [lazy.millis(), baseline.millis()],
            "ms",
            target,
        );
    }

    pub fn row(
        &self,
        work: &str,
        input: &str,
        [lazy, baseline]: [f64; 2],
        unit: &str,
        target: f64,
    ) {
        let ratio = lazy / baseline;
        let met = if ratio <= target { "yes" } else { "**no**" };
        println!(
            "| {work} | {input} | {lazy:.1} {unit} | {baseline:.1} {unit} | {ratio:.2} | {target:.2} | {met} |"
        );
    }
}
