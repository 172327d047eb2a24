//! Moving the target, and bringing its checkout along.

mod checkout;
mod hooks;
mod repositories;
mod squash;
