//! The three promises under fire: nothing is lost, all or nothing, and parallel commands wait.
#![cfg(target_os = "linux")]

mod faults;
mod model;
mod parallel;
