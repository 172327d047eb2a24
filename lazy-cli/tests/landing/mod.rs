//! Moving the target, and bringing its checkout along.

mod checkout;
mod git_config;
mod hooks;
mod repositories;
mod squash;
