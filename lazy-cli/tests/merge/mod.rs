//! The result of a merge with unusual histories, and with the user's own git set-up.

mod changelogs;
mod differential;
mod drivers;
mod forecast;
mod history;
mod random;
mod remotes;
mod shown;
mod textconv;
