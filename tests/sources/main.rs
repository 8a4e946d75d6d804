//! Fetching and publishing, against real repositories and servers on loopback.

mod archives;
mod cache;
mod client;
mod commits;
mod credentials;
mod faults;
mod files;
mod index;
mod layouts;
mod sites;
mod spellings;
