//! Fetching and publishing, against real repositories and servers on loopback.

mod archives;
mod cache;
mod checking;
mod client;
mod commits;
mod credentials;
mod faults;
mod files;
mod index;
mod layouts;
mod limits;
mod publishing;
mod search;
mod sites;
mod spellings;
