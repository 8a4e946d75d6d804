//! The manual's links lead somewhere, and its examples work.

#[cfg(unix)]
mod examples;
mod links;
mod page;
