//! Embeds the skills.

fn main() {
    skillhost_plugin::embed("skills");
}
