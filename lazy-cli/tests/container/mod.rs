//! Agents and gates in real Podman containers.
#![cfg(target_os = "linux")]

mod agents;
mod endings;
mod gates;
mod git_config;
mod hooks;
mod opinion;
mod rig;
