//! `skillhost ui`, in a real browser.

mod authoring;
mod browser;
mod catalog;
mod design;
mod editor;
mod fixtures;
mod guards;
mod import;
mod marketplace;
mod plugins;
mod profiles;
mod updates;
mod usage;
