//! Many tenants on one pool, inside tokio.

use skillhost::{Catalog, InlineSkill, Profile};
use skillhost_tests::World;

use crate::support::*;

const TENANTS: usize = 1_000;

fn tenant(pool: &Catalog, number: usize) -> Catalog {
    let mark = |part: &str| format!("Private {part}{number}x.");
    let policy = InlineSkill::new("policy", &mark("summary"), &mark("body"));
    let policy = policy.file("references/prices.md", mark("file"));
    let narrowed = Profile::new().hide((number % 2 == 1).then_some("shipping"));
    pool.extend().skill(policy).profile(narrowed).build().unwrap()
}

fn check(catalog: &Catalog, number: usize) {
    let mut chat = chat(catalog, options().paths(false));
    let seen = [
        (chat.system_prompt(""), "summary"),
        (load(&mut chat, "policy").text, "body"),
        (read(&mut chat, "policy", "prices").text, "file"),
        (search(&mut chat, &format!("body{number}x")).text, "summary"),
        (search(&mut chat, "private policy").text, "summary"),
    ];
    for (text, part) in seen {
        assert_has(&text, &format!("Private {part}{number}x."));
        assert_eq!(text.matches("Private").count(), 1, "{text}");
        assert_lacks(&text, "Fallback");
    }
    let others = [(number + 1) % TENANTS, (number + TENANTS - 1) % TENANTS];
    let foreign = others.map(|other| format!("body{other}x summary{other}x fallback ")).concat();
    assert_has(&search(&mut chat, &foreign).text, "No skill matches");
    assert_eq!(load(&mut chat, "shipping").is_error, number % 2 == 1);
    assert_eq!(search(&mut chat, "parcels").text.contains("shipping"), number.is_multiple_of(2));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_thousand_tenants_share_a_pool_and_their_namesakes_never_cross() {
    let world = World::new();
    world.skill("pool/policy", "Fallback policy.", "Fallback.");
    world.skill("pool/shipping", "Sends parcels.", "Weigh first.");
    let pool = Catalog::builder().folder(world.path("pool")).cache(world.path("cache"));
    let pool = pool.build().unwrap();

    let catalogs: Vec<_> = (0..TENANTS).map(|number| tenant(&pool, number)).collect();
    let tasks = catalogs.iter().cloned().enumerate();
    let tasks = tasks.map(|(number, catalog)| tokio::spawn(async move { check(&catalog, number) }));
    for task in tasks.collect::<Vec<_>>() {
        task.await.unwrap();
    }

    let mut shared = chat(&pool, options());
    assert_has(&load(&mut shared, "policy").text, "Fallback.");
    assert_has(&search(&mut shared, "private body7x").text, "No skill matches");
}

#[tokio::test]
async fn all_of_it_works_on_one_tokio_thread_with_a_cache_that_cannot_be_written() {
    let world = World::new();
    world.skill("pool/shipping", "Sends parcels.", "Weigh first.");
    let cache = world.write("a-file", "").join("cache");
    let live = Catalog::builder().folder(world.path("pool")).cache(cache).watch().unwrap();
    check(&tenant(&live.refresh().unwrap(), 0), 0);
}
