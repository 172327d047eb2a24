//! What a merge comes to: under odd histories, and under the user's own git set-up.

mod differential;
mod drivers;
mod history;
mod random;
mod remotes;
mod shown;
mod textconv;
