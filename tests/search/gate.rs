//! A skill that may not be seen leaves no trace in a search.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use skillhost::{Catalog, InlineSkill, Profile};
use skillhost_tests::World;

use crate::{found, scored, seeded, skills};

#[test]
fn a_manual_skill_is_found_by_the_user_alone() {
    let manual = "---\nname: deploy\ndescription: Ships.\ndisable-model-invocation: true\n---\n";
    let catalog = skills(&[("boats", "Ships.", "")]).markdown(manual).build().unwrap();
    assert_eq!(found(&catalog, "ships"), ["boats"]);
    assert_eq!(found(&catalog, "deploy"), [""; 0]);
    assert_eq!(catalog.search_usable("ships", 5).unwrap().len(), 2);
}

fn text() -> impl Strategy<Value = String> {
    let words = &["tide", "tidewater", "moon", "moonlight", "boat", "net", "harbour", "潮汐"][..];
    vec(select(words), 1..12).prop_map(|words| words.join(" "))
}

/// The index holds every skill here, since an open catalog filled the cache or is the pool.
#[test]
fn hits_and_scores_are_those_of_a_catalog_that_never_had_the_hidden_skills() {
    let all = vec((text(), text(), any::<bool>(), any::<bool>()), 1..8);
    let query = vec(select(&["tid", "tide", "moo", "moon", "boat", "潮", "s0", "s1"][..]), 1..4);
    proptest!(seeded(24), |(all in all, query in query)| {
        let (world, query) = (World::new(), query.join(" "));
        let (mut bare, mut hidden) = (Catalog::builder(), Vec::new());
        for (number, (about, body, is_hidden, is_manual)) in all.iter().enumerate() {
            let name = format!("s{number}");
            let header = format!("name: {name}\ndescription: {about}\ndisable-model-invocation: {is_manual}");
            let text = format!("---\n{header}\n---\n{body}");
            world.write(format!(".agents/skills/{name}/SKILL.md"), &text);
            match (is_hidden, is_manual) {
                (true, _) => hidden.push(name),
                (_, true) => {}
                _ => bare = bare.markdown(text),
            }
        }
        let builder = Catalog::builder().root(world.path(".agents/skills")).cache(&world.home);
        let open = builder.build().unwrap();
        open.search_usable("tide", 1).unwrap();
        let answers = |catalog: Catalog| {
            [catalog.search(&query, 10), catalog.suggest(&query)].map(|hits| scored(hits.unwrap()))
        };
        let expected = answers(bare.build().unwrap());
        for gated in [builder, open.extend()] {
            let gated = gated.profile(Profile::new().hide(&hidden)).build().unwrap();
            prop_assert_eq!(&answers(gated), &expected);
        }
    });
}

#[test]
fn a_thousand_tenants_search_one_pool_and_only_their_own_skills() {
    let world = World::new();
    world.skill("pool/greeting", "Greets a customer.", "Say hello.");
    world.skill("pool/policy", "The common policy.", "Standard terms.");
    let pool = Catalog::builder().root(world.path("pool")).build().unwrap();
    assert_eq!(found(&pool, "standard"), ["policy"]);
    // From here on, a tenant that indexed the pool for itself would find no bodies.
    std::fs::remove_dir_all(world.path("pool")).unwrap();

    let tenant = |number: usize| {
        let own = InlineSkill::new("policy", "Our policy.", &format!("Say secret{number}x."));
        pool.extend().skill(own).build().unwrap()
    };
    let tenants: Vec<_> = (0..1000).map(tenant).collect();
    for (number, tenant) in tenants.iter().enumerate() {
        assert_eq!(found(tenant, &format!("hello secret{number}x")).len(), 2);
        assert_eq!(found(tenant, &format!("standard secret{}x", number + 1)), [""; 0]);
    }
    assert_eq!(found(&pool, "secret0x"), [""; 0]);
    let agent = tenants[7].extend().profile(Profile::new().only(["policy"])).build().unwrap();
    assert_eq!(found(&agent, "hello secret7x"), ["policy"]);
}

#[tokio::test]
async fn search_runs_inside_tokio() {
    let catalog = skills(&[("tides", "Tide tables.", "Moon.")]).build().unwrap();
    let searches =
        [catalog.clone(), catalog].map(|it| tokio::spawn(async move { found(&it, "moon") }));
    for search in searches {
        assert_eq!(search.await.unwrap(), ["tides"]);
    }
}
