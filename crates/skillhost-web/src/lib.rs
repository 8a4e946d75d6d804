//! A local web page for managing agent skills.
