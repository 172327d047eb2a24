//! `lazy accept` and `lazy check`: what refuses, what warns, and what runs.

mod agents;
mod check;
mod gates;
mod generated_files;
mod merged_tree;
mod notices;
mod protected;
mod reverted;
mod secrets;
mod several;
