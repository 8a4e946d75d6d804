use serde_json::json;
use skillhost::{
    Catalog, Changes, Conversation, Delivery, InlineSkill, Profile, Routing, SavedConversation,
};

use crate::support::*;

const VERSION_1: &str = include_str!("../fixtures/conversation/v1.json");

fn restore(chat: &Conversation, catalog: &Catalog) -> (Conversation, Changes) {
    let saved = serde_json::from_str(&serde_json::to_string(&chat.save()).unwrap()).unwrap();
    Conversation::restore(catalog, options(), &saved).unwrap()
}

fn shop_with(skill: InlineSkill) -> Catalog {
    shop().extend().skill(skill).build().unwrap()
}

#[test]
fn a_restored_conversation_goes_on_where_it_was() {
    let mut chat = chat(&shop(), options());
    load(&mut chat, "refunds");
    chat.activate("deploy", "v2").unwrap();
    let (mut restored, changes) = restore(&chat, &shop());
    assert_eq!(changes, Changes::default());
    assert_eq!(restored.system_prompt(""), chat.system_prompt(""));
    assert_eq!(restored.active_text(), chat.active_text());
    assert_has(&load(&mut restored, "refunds").text, "already active");
}

#[test]
fn version_1_is_read_and_still_written() {
    let saved: SavedConversation = serde_json::from_str(VERSION_1).unwrap();
    let (chat, changes) =
        Conversation::restore(&shop(), options().always(["tone"]), &saved).unwrap();
    assert_eq!(changes, Changes::default());
    assert_eq!(names(chat.active()), ["tone", "refunds", "deploy"]);
    assert_has(&chat.system_prompt(""), "Ship v2.");
    assert_eq!(json!(chat.save()), serde_json::from_str::<serde_json::Value>(VERSION_1).unwrap());
    assert_eq!(toml::from_str(&toml::to_string(&saved).unwrap()), Ok(saved));
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let error = serde_json::from_str::<SavedConversation>(r#"{"version": 2, "active": {}}"#);
    assert_has(&error.unwrap_err().to_string(), "format version 2");
}

#[test]
fn a_changed_skill_is_reported_until_the_model_has_its_new_text() {
    let mut chat = chat(&shop(), options());
    load(&mut chat, "refunds");
    let edited = shop_with(InlineSkill::new("refunds", "Handles refunds.", "Ask for the receipt."));
    let (restored, changes) = restore(&chat, &edited);
    assert_eq!(changes.changed, ["refunds"]);

    let (mut restored, changes) = restore(&restored, &edited);
    assert_eq!(changes.changed, ["refunds"]);
    assert_has(&load(&mut restored, "refunds").text, "Ask for the receipt.");
    assert_has(&load(&mut restored, "refunds").text, "already active");
    assert_eq!(restore(&restored, &edited).1, Changes::default());
}

#[test]
fn a_promoted_or_always_on_skill_that_changed_is_new_in_the_prompt() {
    for options in [options().delivery(Delivery::SystemPrompt), options().always(["tone"])] {
        let mut chat = chat(&shop(), options);
        load(&mut chat, "tone");
        let edited = shop_with(InlineSkill::new("tone", "How we write.", "Be curt."));
        assert_eq!(chat.set_catalog(&edited).unwrap().changed, ["tone"]);
        assert_has(&chat.system_prompt(""), "Be curt.");
        assert_eq!(chat.set_catalog(&edited).unwrap(), Changes::default());
    }
}

#[test]
fn a_skill_that_is_gone_hidden_or_now_manual_vanishes() {
    let mut chat = chat(&shop(), options().delivery(Delivery::Both));
    load(&mut chat, "refunds");
    let hiding = shop().extend().profile(Profile::new().hide(["refunds"])).build().unwrap();
    for later in [catalog([]), hiding, shop_with(manual("refunds", "Check the date."))] {
        let (mut restored, changes) = restore(&chat, &later);
        assert_eq!(changes.vanished, ["refunds"]);
        assert_lacks(&restored.system_prompt(""), "refunds");
        assert!(read(&mut restored, "refunds", "SKILL.md").is_error);
    }
}

#[test]
fn a_routed_index_is_kept_and_gated_again() {
    let all = catalog(many(20));
    let mut chat = chat(&all, options());
    chat.route("topic3 topic4", Routing::Index(2)).unwrap();
    assert_eq!(restore(&chat, &all).0.system_prompt(""), chat.system_prompt(""));
    let hiding = all.extend().profile(Profile::new().hide(["*3"])).build().unwrap();
    assert_eq!(listed(&restore(&chat, &hiding).0), ["skill-00004"]);
}

#[test]
fn a_catalog_without_an_always_on_skill_is_refused_and_changes_nothing() {
    let mut chat = chat(&shop(), options().always(["tone"]));
    assert!(chat.set_catalog(&catalog([])).is_err());
    assert_has(&load(&mut chat, "refunds").text, "Check the date.");
}
