//! Reading, discovery and the gate.
