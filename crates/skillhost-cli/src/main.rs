//! The skillhost command: install, pin, gate and serve agent skills.

fn main() {}
