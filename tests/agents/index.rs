use serde_json::json;
use skillhost::{
    Catalog, CatalogBuilder, Conversation, Error, IndexFormat, InlineSkill, Placement, Profile,
};
use skillhost_tests::{World, corpus};

use crate::support::*;

const FORMATS: [IndexFormat; 2] = [IndexFormat::Markdown, IndexFormat::Xml];

#[test]
fn the_prompt_is_the_base_then_always_on_skills_then_the_index() {
    let prompt = chat(&shop(), options().always(["tone"])).system_prompt("You run a shop.");
    let expected = "You run a shop.

<skill_content name=\"tone\">
Description: How we write.

Be warm.
</skill_content>

## Skills

Skills hold instructions for particular tasks. When one fits the task, call `load_skill` before you start, and follow it.

- refunds: Handles refunds.";
    assert_eq!(prompt, expected);
}

#[test]
fn the_xml_form_is_the_specifications() {
    let chat = chat(&shop(), options().format(IndexFormat::Xml));
    let expected = "<available_skills>
<skill><name>refunds</name><description>Handles refunds.</description></skill>
<skill><name>tone</name><description>How we write.</description></skill>
</available_skills>";
    assert!(chat.index().text().ends_with(expected), "{}", chat.index().text());
}

#[test]
fn with_no_skills_there_is_no_index_and_no_tool() {
    for catalog in [catalog([]), catalog([manual("deploy", "Ship.")])] {
        for format in FORMATS {
            let chat = chat(&catalog, options().format(format));
            assert_eq!(chat.system_prompt("Base.\n"), "Base.\n");
            assert_eq!(chat.tools(), []);
        }
    }
}

#[test]
fn always_on_skills_keep_the_order_given_and_appear_once() {
    let narrowed = shop().extend().profile(Profile::new().always(["tone"])).build().unwrap();
    let chat = chat(&narrowed, options().always(["deploy", "Tone", "refunds"]));
    assert_eq!(names(chat.active()), ["tone", "deploy", "refunds"]);
    assert_eq!(chat.system_prompt("").matches("Be warm.").count(), 1);
    assert_eq!(chat.index().text(), "");
}

#[test]
fn everything_always_on_is_one_call_and_leaves_manual_skills_out() {
    let chat = chat(&shop(), options().all_always());
    assert_eq!(names(chat.active()), ["tone", "refunds"]);
    assert_eq!(tool_names(&chat), ["read_skill_file"]);
}

#[test]
fn an_always_on_skill_that_is_missing_or_hidden_is_an_error() {
    let hiding = shop().extend().profile(Profile::new().hide(["tone"])).build().unwrap();
    for (name, cause) in [("tone", "hidden"), ("voice", "no skill named")] {
        let error = Conversation::new(&hiding, options().always([name])).unwrap_err();
        assert!(matches!(error, Error::Always { .. }));
        assert_has(&error.to_string(), cause);
    }
}

#[test]
fn the_same_skills_in_another_order_give_the_same_bytes() {
    let skills: Vec<_> = many(300).collect();
    let (forward, backward) = (catalog(skills.clone()), catalog(skills.into_iter().rev()));
    for (format, budget) in FORMATS.into_iter().flat_map(|f| [(f, 5_000), (f, 500_000)]) {
        let [a, b] =
            [&forward, &backward].map(|c| chat(c, options().format(format).budget(budget)));
        assert_eq!((a.system_prompt(""), a.tools()), (b.system_prompt(""), b.tools()));
    }
}

#[test]
fn descriptions_are_shortened_before_any_skill_is_left_out() {
    let brief = InlineSkill::new("brief", "Short already.", "");
    let chat = chat(&catalog(many(20).chain([brief])), options().budget(3_000));
    assert_eq!((chat.index().entries().len(), chat.index().left_out()), (21, 0));
    assert_has(chat.index().text(), "- brief: Short already.\n");
    assert_eq!(chat.index().text().matches('…').count(), 20);
    assert!((2_800..=3_000).contains(&chat.index().text().chars().count()));
    assert_eq!(tool_names(&chat), ["load_skill", "read_skill_file", "search_skills"]);
}

#[test]
fn at_any_budget_it_fits_and_no_skill_vanishes_silently() {
    let wide = InlineSkill::new("翻译", &"把文本翻译成中文 & <英文>。".repeat(30), "");
    let catalog = catalog(many(29).chain([wide]));
    for (format, budget) in (0..9_000).step_by(23).flat_map(|b| FORMATS.map(|f| (f, b))) {
        let chat = chat(&catalog, options().format(format).budget(budget));
        let index = chat.index();
        assert!(index.text().chars().count() <= budget.max(90), "{budget}: {}", index.text());
        assert_eq!(index.entries().len() + index.left_out(), 30);
        if index.left_out() > 0 {
            let notice = index.text().lines().last().unwrap();
            assert!(notice.starts_with(&format!("{} ", index.left_out())), "{notice}");
            assert_has(notice, "search_skills");
        }
    }
}

#[test]
fn a_skill_that_was_left_out_is_found_and_loaded() {
    let mut chat = chat(&catalog(many(400)), options());
    assert_lacks(chat.index().text(), "skill-00399");
    assert_has(&search(&mut chat, "topic399").text, "- skill-00399: Topic399");
    assert_has(&load(&mut chat, "skill-00399").text, "Do it.");
    assert_has(&search(&mut chat, "zebra").text, "No skill matches");
}

#[test]
fn an_agents_own_skills_are_the_last_to_be_left_out() {
    let own = InlineSkill::new("zz-own", "Ours.", "");
    let extended = catalog(many(300)).extend().skill(own).build().unwrap();
    assert_eq!(listed(&chat(&extended, options())).last(), Some(&"zz-own"));
}

#[test]
fn schemas_name_skills_only_while_they_are_few() {
    let choices = |catalog: &Catalog| {
        let tools = chat(catalog, options().budget(usize::MAX)).tools();
        tools[0].parameters["properties"]["name"]["enum"].clone()
    };
    assert_eq!(choices(&shop()), json!(["refunds", "tone"]));
    assert_eq!(choices(&catalog(many(1_001))), json!(null));
}

#[test]
fn conversations_share_an_index_until_the_content_or_the_options_differ() {
    let world = World::new();
    world.skill(".agents/skills/tides", "Old words.", "");
    let builder: CatalogBuilder = world.workspace().catalog();
    let old = builder.build().unwrap();
    let [a, b] = [(); 2].map(|()| chat(&old, options()));
    assert!(std::ptr::eq(a.index(), b.index()));
    assert_has(chat(&old, options().format(IndexFormat::Xml)).index().text(), "<name>tides");

    world.skill(".agents/skills/tides", "New words.", "");
    assert_has(chat(&builder.build().unwrap(), options()).index().text(), "New words.");
}

#[test]
fn costs_account_for_every_visible_skill() {
    let chat = chat(&catalog(many(40)), options().always(["skill-00007"]).budget(2_000));
    let costs = chat.costs();
    let count = |placement| costs.iter().filter(|cost| cost.placement == placement).count();
    assert_eq!((costs.len(), count(Placement::Whole)), (40, 1));
    assert_eq!(count(Placement::LeftOut), chat.index().left_out());
    assert_eq!(costs[0].characters, chat.always_text().chars().count());
    let row = chat.index().text().lines().find(|line| line.starts_with("- skill-00000")).unwrap();
    assert_eq!(costs[1].characters, row.chars().count() + 1);
}

#[test]
fn every_corpus_skill_loads_inside_one_frame() {
    let Some(corpus) = corpus() else { return };
    let catalog = Catalog::builder().root(&corpus.skills).build().unwrap();
    let mut chat = chat(&catalog, options().stateless(true));
    assert!(chat.index().text().chars().count() <= 16_000);
    for skill in catalog.visible() {
        let loaded = load(&mut chat, skill.name());
        assert!(!loaded.is_error, "{}", loaded.text);
        assert_eq!(loaded.text.matches("</skill_content>").count(), 1, "{}", skill.name());
    }
}
