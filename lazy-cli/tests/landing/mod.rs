//! Moving the target, and updating its checkout.

mod checkout;
mod git_config;
mod hooks;
mod repositories;
mod squash;
