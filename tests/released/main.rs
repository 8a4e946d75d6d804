//! What programs and people could rely on in a release still holds.
#![cfg(unix)]

mod exports;
mod flags;
mod mcp;
mod output;
mod pages;
mod record;
mod tour;
