//! The syntax adapter.
