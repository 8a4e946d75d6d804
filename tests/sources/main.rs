//! Fetching and publishing, against real repositories and servers on loopback.

#![allow(deprecated, reason = "`resolve_git` is released, and must keep working")]

mod archives;
mod cache;
mod checking;
mod client;
mod commits;
mod credentials;
mod descriptions;
mod faults;
mod files;
mod gitea;
mod index;
mod layouts;
mod limits;
mod pages;
mod publishing;
mod search;
mod sites;
mod spellings;
