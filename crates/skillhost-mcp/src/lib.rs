//! Serve a catalog of agent skills over the Model Context Protocol.
