//! The files that describe a workspace: manifest, lock and receipts.
