//! Setting lazy up.

pub mod completions;
pub mod demo;
pub mod doctor;
pub mod gc;
pub mod generate;
pub mod init;
pub mod member;
