//! Prints the prompt for the skills of the current workspace, and one given in code.

use skillhost::{Conversation, ConversationOptions, InlineSkill, Workspace};

fn main() -> Result<(), skillhost::Error> {
    let tone = InlineSkill::new("tone", "How we write.", "Be warm and brief.");
    let catalog = Workspace::find(".")?.catalog().skill(tone).build()?;
    let chat = Conversation::new(&catalog, ConversationOptions::new().always(["tone"]))?;
    println!("{}", chat.system_prompt("You help our customers."));
    Ok(())
}
