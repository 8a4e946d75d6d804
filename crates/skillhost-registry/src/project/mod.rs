//! The one path by which a workspace changes.
