//! A host for agent skills: discover them, gate them and give them to a model.
