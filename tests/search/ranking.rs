//! What a query finds, and in which order.

use proptest::prelude::*;
use skillhost::{Catalog, Profile, Ranker, RankerError, Skill};

use crate::{found, seeded, skills};

fn shop() -> Catalog {
    let skills = skills(&[
        ("refunds", "Gives money back for an order.", "Ask for the invoice. See shipping."),
        ("shipping", "Tracks parcels.", "Late parcels earn refunds, refunds, refunds."),
        ("invoices", "Writes an invoice.", "Use PostgreSQL for the totals."),
        ("menu", "Lists the café's dishes.", "Crème brûlée is on Fridays."),
    ]);
    skills.build().unwrap()
}

#[test]
fn name_description_and_body_are_all_searched() {
    assert_eq!(found(&shop(), "menu please"), ["menu"]);
    assert_eq!(found(&shop(), "money"), ["refunds"]);
    assert_eq!(found(&shop(), "totals"), ["invoices"]);
    assert_eq!(found(&shop(), "submarine"), [""; 0]);
}

#[test]
fn what_a_skill_is_about_outranks_what_it_mentions() {
    assert_eq!(found(&shop(), "my invoice"), ["invoices", "refunds"]);
}

#[test]
fn words_side_by_side_in_a_body_outrank_the_same_words_apart() {
    let apart = ("one", "Helps.", "The size matters less than the image.");
    let together = ("two", "Helps.", "It matters less than the size of an image.");
    assert_eq!(
        found(&skills(&[apart, together]).build().unwrap(), "sizing images"),
        ["two", "one"]
    );
}

#[test]
fn small_words_tell_descriptions_apart_that_have_the_same_terms() {
    let catalog = skills(&[("one", "Converts from PDF.", ""), ("two", "Converts to PDF.", "")]);
    assert_eq!(found(&catalog.build().unwrap(), "Turn this to PDF"), ["two", "one"]);
}

#[test]
fn words_match_across_endings_cases_accents_and_widths() {
    assert_eq!(found(&shop(), "TRACKING"), ["shipping"]);
    assert_eq!(found(&shop(), "creme brulee"), ["menu"]);
    assert_eq!(found(&shop(), "cafe\u{301}"), ["menu"]);
    assert_eq!(found(&shop(), "ｍｏｎｅｙ"), ["refunds"]);
}

#[test]
fn an_unfinished_word_is_completed_only_in_a_short_query() {
    assert_eq!(found(&shop(), "postg"), ["invoices"]);
    assert_eq!(found(&shop(), "postg alpha beta gamma"), [""; 0]);
}

#[test]
fn a_skill_s_exact_name_comes_first_even_if_it_is_a_stop_word() {
    let catalog = skills(&[
        ("pdf", "Handles documents.", "Open them."),
        ("pdf-forms", "Fills PDF forms in a PDF.", "PDF, PDF, PDF."),
        ("how-to", "Writes guides.", "Step by step."),
    ]);
    let catalog = catalog.build().unwrap();
    assert_eq!(found(&catalog, " PDF "), ["pdf", "pdf-forms"]);
    assert_eq!(found(&catalog, "How to"), ["how-to"]);
}

#[test]
fn scripts_without_spaces_are_searchable() {
    let catalog = skills(&[
        ("zh-refund", "处理客户退款申请", "先核对订单日期。"),
        ("zh-data", "分析数据库的慢查询", "用PostgreSQL查看执行计划。"),
        ("ja-invoice", "請求書を作成します", "データベースから金額を読みます。"),
        ("ko-travel", "여행을 계획합니다", "숙소를 예약합니다."),
        ("hi-recipe", "खाना पकाने की विधि", "मसाले डालें।"),
    ]);
    let catalog = catalog.build().unwrap();
    for (query, name) in [
        ("我想要退款", "zh-refund"),
        ("数据库查询很慢", "zh-data"),
        ("慢", "zh-data"),
        ("postgresql", "zh-data"),
        ("請求書がほしい", "ja-invoice"),
        ("ﾃﾞｰﾀﾍﾞｰｽ", "ja-invoice"),
        ("여행 계획", "ko-travel"),
        ("विधि", "hi-recipe"),
    ] {
        assert_eq!(found(&catalog, query).first().map(String::as_str), Some(name), "{query}");
    }
}

#[test]
fn a_query_is_never_syntax() {
    let shop = shop();
    for query in
        ["-money", "NOT money", "\"money", "(money]", "title:money", "money~2^*", "+money AND"]
    {
        assert_eq!(found(&shop, query), ["refunds"], "{query}");
    }
    for query in ["", " \n", "*", "the", "\0"] {
        assert_eq!(found(&shop, query), [""; 0], "{query:?}");
    }
    assert_eq!(found(&shop, &"money back ".repeat(200_000)), ["refunds"]);
}

#[test]
fn the_limit_keeps_the_best_and_ties_go_by_name() {
    let catalog = skills(&[
        ("xc", "Tides.", "Moon."),
        ("xa", "Tides.", "Moon."),
        ("xd", "Tides.", "Tides."),
        ("xb", "Tides.", "Moon."),
    ]);
    let catalog = catalog.build().unwrap();
    assert_eq!(found(&catalog, "tides"), ["xd", "xa", "xb", "xc"]);
    for limit in [0, 1, 2, 4, usize::MAX] {
        let hits = catalog.search("tides", limit).unwrap();
        let names: Vec<_> = hits.iter().map(|hit| hit.skill.name()).collect();
        assert_eq!(names, ["xd", "xa", "xb", "xc"][..limit.min(4)]);
    }
}

#[test]
fn any_text_can_be_indexed_and_asked_for() {
    proptest!(seeded(48), |(body in "\\PC{0,200}", query in ".{0,60}")| {
        let catalog = skills(&[("any", "Anything.", &format!("{body} needle"))]).build().unwrap();
        prop_assert_eq!(found(&catalog, &format!("{query} needle")), ["any"]);
        prop_assert!(catalog.search(&body, 1).unwrap().iter().all(|hit| hit.score.is_finite()));
    });
}

struct ByLength;

impl Ranker for ByLength {
    fn score(&self, query: &str, skills: &[&Skill]) -> Result<Vec<f32>, RankerError> {
        assert!(skills.iter().all(|skill| skill.name() != "hidden"));
        match query {
            "fail" => Err("the model is down".into()),
            "miscount" => Ok(vec![1.0]),
            "nonsense" => Ok(vec![f32::NAN; skills.len()]),
            _ => Ok(skills.iter().map(|skill| skill.name().len() as f32 - 1.0).collect()),
        }
    }
}

#[test]
fn a_host_s_ranker_sees_only_visible_skills_and_is_inherited() {
    let all = ["a", "bb", "ccc", "hidden"].map(|name| (name, "Something.", "Anything."));
    let pool = skills(&all).profile(Profile::new().hide(["hidden"])).ranker(ByLength);
    let pool = pool.build().unwrap();
    assert_eq!(found(&pool, "anything"), ["ccc", "bb"]);
    assert_eq!(found(&pool.extend().build().unwrap(), "anything"), ["ccc", "bb"]);
    assert_eq!(found(&pool, "nonsense"), [""; 0]);
    let error = |query| pool.search(query, 5).unwrap_err().to_string();
    assert_eq!(error("fail"), "the search failed: the model is down");
    assert_eq!(error("miscount"), "the search failed: the ranker gave 1 scores for 3 skills");
}

#[test]
fn languages_that_differ_by_a_sign_are_told_apart() {
    let languages =
        [("one", "Writes C.", ""), ("two", "Writes C++.", ""), ("three", "Writes C#.", "")];
    let catalog = skills(&languages).build().unwrap();
    assert_eq!(found(&catalog, "c++"), ["two"]);
    assert_eq!(found(&catalog, "C#"), ["three"]);
    assert_eq!(found(&catalog, "C"), ["one"]);
}
