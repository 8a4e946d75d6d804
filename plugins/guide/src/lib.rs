//! Teaches an agent the skillhost command.
