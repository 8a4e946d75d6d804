//! What `add` takes, read from the text alone.

use proptest::prelude::*;
use skillhost_format::{check_path, normalize_name};
use skillhost_registry::{Reference, Source};

use crate::client::{assert_refused, seeded};

/// A source in short: `URL [#ref] [/path] [@skill]` for a repository.
fn read(text: &str) -> String {
    match Source::parse(text).unwrap() {
        Source::Name { name, version, .. } => {
            format!("name {name}{}", version.map(|range| format!(" {range}")).unwrap_or_default())
        }
        Source::Git { url, reference, path, skill, .. } => {
            let reference = match reference {
                Reference::Default => None,
                Reference::Named(name) => Some(format!("#{name}")),
                other => Some(format!("{other:?}")),
            };
            let (path, skill) = (path.map(|p| format!("/{p}")), skill.map(|s| format!("@{s}")));
            [Some(url), reference, path, skill].into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
        Source::Local(path) => format!("local {}", path.display()),
        Source::Web(url) => format!("web {url}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_spelling_means_what_its_users_expect() {
    let table = "
        starter                                    name starter
        Code_Review@1.2.3                          name code-review 1.2.3
        starter@^1.2                               name starter ^1.2
        starter@latest                             name starter
        o/r                                        https://github.com/o/r
        o/r.git                                    https://github.com/o/r
        o/r.js/                                    https://github.com/o/r.js
        github:o/r                                 https://github.com/o/r
        github.com/o/r                             https://github.com/o/r
        o/r/sub/dir                                https://github.com/o/r /sub/dir
        o/r@Review                                 https://github.com/o/r @review
        o/r#v2                                     https://github.com/o/r #v2
        o/r#v2@review                              https://github.com/o/r #v2 @review
        o/r@review#v2                              https://github.com/o/r #v2 @review
        o/r/sub#feature%2Fx@review                 https://github.com/o/r #feature/x /sub @review
        o/r#tools@1.2.3                            https://github.com/o/r #tools@1.2.3
        https://www.github.com/o/r/?tab=readme     https://github.com/o/r
        https://github.com/o/r.git#dev             https://github.com/o/r #dev
        https://github.com/o/r/tree/main/a%20b     https://github.com/o/r #main /a b
        https://github.com/o/r/blob/main/a/SKILL.md  https://github.com/o/r #main /a
        https://skills.sh/o/r/review               https://github.com/o/r @review
        o/r@v1.0.0                                 https://github.com/o/r #v1.0.0
        https://github.com/o/r@1.2                 https://github.com/o/r #1.2
        git@git.example:o/r.git@v1.0.0             git@git.example:o/r.git #v1.0.0
        git+https://git.example/o/r.git@v1.0.0     https://git.example/o/r.git #v1.0.0
        https://github.com/o/r/releases/tag/a@1.2.3  https://github.com/o/r #a@1.2.3
        https://github.com/o/r/commit/abc1234      https://github.com/o/r #abc1234
        https://github.com/o/r/blob/main/a/SKILL.md?plain=1#L4  https://github.com/o/r #main /a
        https://github.com/o/r/raw/refs/heads/main/a/SKILL.md  https://github.com/o/r #main /a
        https://github.com/o/r/raw/main/a.zip      web https://github.com/o/r/raw/main/a.zip
        https://raw.githubusercontent.com/o/r/refs/tags/v1/a/SKILL.md  https://github.com/o/r #v1 /a
        https://raw.githubusercontent.com/o/r/main/SKILL.md?token=T  web https://raw.githubusercontent.com/o/r/main/SKILL.md?token=T
        https://codeberg.org/o/r/src/branch/main/a  https://codeberg.org/o/r #main /a
        https://git.example/git/o/r/raw/tag/v1/a/SKILL.md  https://git.example/git/o/r #v1 /a
        https://bitbucket.org/o/r/src/main/a/      https://bitbucket.org/o/r #main /a
        https://bitbucket.org/o/r/raw/abc1234/a/SKILL.md  https://bitbucket.org/o/r #abc1234 /a
        https://git.example/projects/P/repos/r/browse/a?at=refs%2Fheads%2Fdev  https://git.example/scm/P/r.git #refs/heads/dev /a
        https://git.sr.ht/~o/r/tree/main/item/a    https://git.sr.ht/~o/r #main /a
        https://gitlab.com/g/sub/r/-/raw/dev/a/SKILL.md?inline=false  https://gitlab.com/g/sub/r #dev /a
        https://gitlab.com/g/r/-/tags/v1           https://gitlab.com/g/r #v1
        https://docs.example/a/b/src/c/SKILL.md    web https://docs.example/a/b/src/c/SKILL.md
        gitlab:g/sub/r                             https://gitlab.com/g/sub/r
        https://git.example/g/sub/r/-/tree/dev/a?ref_type=heads  https://git.example/g/sub/r #dev /a
        https://git.example/o/p/_git/r?path=/a&version=GBdev  https://git.example/o/p/_git/r Branch(\"dev\") /a
        https://me:secret@git.example/o/r.git      https://git.example/o/r.git
        git+https://git.example/o/r                https://git.example/o/r
        git@git.example:o/r.git#v1                 git@git.example:o/r.git #v1
        ssh://git@git.example:2222/o/r             ssh://git@git.example:2222/o/r
        file:///srv/tools                          file:///srv/tools
        ./skills                                   local ./skills
        ..                                         local ..
        review.skill                               local review.skill
        dist/tools.tar.gz                          local dist/tools.tar.gz
        https://github.com/o/r/archive/main.zip    web https://github.com/o/r/archive/main.zip
        https://docs.example                       web https://docs.example
    ";
    for row in table.trim().lines() {
        let (text, meaning) = row.trim().split_once("  ").unwrap();
        assert_eq!(read(text), meaning.trim(), "{text}");
    }
}

#[test]
fn a_pack_is_named_after_its_source() {
    for (text, name) in [
        ("acme/Agent_Tools", "agent-tools"),
        ("git@git.example:tools.git", "tools"),
        ("https://github.com/o/tools/archive/refs/heads/main.zip", "tools"),
        ("https://docs.example/dl/tools.tar.gz?token=1", "tools"),
        ("https://docs.example/review/SKILL.md", "review"),
        ("https://docs.example:8443/.well-known/skills/index.json", "docs-example"),
    ] {
        assert_eq!(Source::parse(text).unwrap().name(), name, "{text}");
    }
}

#[test]
fn text_that_git_could_take_for_an_order_is_refused() {
    for (text, reason) in [
        ("--upload-pack=touch x", "looks like an option"),
        ("ssh://-oProxyCommand=x/r", "looks like an option"),
        ("ssh://%2DoProxyCommand=x/r", "looks like an option"),
        ("git@-oProxyCommand=x:r", "looks like an option"),
        ("ext::sh -c x", "neither a URL nor a name"),
        ("ext://sh", "a git URL begins with"),
        ("o/r\n--force", "control character"),
        ("o/r/../../x", ".."),
        ("starter@one", "not a version"),
        ("  ", "empty"),
    ] {
        assert_refused(Source::parse(text), &[reason]);
    }
}

fn almost_a_source() -> impl Strategy<Value = String> {
    let pieces = "https:// ssh:// file:// git+ github: gitlab: github.com git.example git@ o r / / \
                  . .. : @ # ? - % %2F %00 \\ /tree/ /-/ /_git/ .git .zip v1.2.3 SKILL.md é [ ]";
    let piece = proptest::sample::select(pieces.split(' ').collect::<Vec<_>>());
    proptest::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn whatever_is_accepted_is_safe_to_hand_on(text in prop_oneof![9 => almost_a_source(), 1 => any::<String>()]) {
        let Ok(source) = Source::parse(&text) else { return Ok(()) };
        prop_assert_eq!(normalize_name(&source.name()), Some(source.name()));
        if let Source::Git { url, path, skill, .. } = source {
            prop_assert!(!url.starts_with('-') && !url.contains(char::is_control));
            prop_assert!(path.is_none_or(|path| check_path(&path).is_ok()));
            prop_assert!(skill.is_none_or(|name| normalize_name(&name) == Some(name)));
        }
    }

    #[test]
    fn a_password_is_in_no_source_and_no_error(
        scheme in "(git\\+)?https?|ssh",
        password in "[a-z@:%!]{0,4}",
        rest in almost_a_source(),
    ) {
        let outcome = Source::parse(&format!("{scheme}://me:hunter2{password}@git.example/{rest}"));
        let shown = format!("{outcome:?}");
        prop_assert!(!shown.contains("hunter2"), "{shown}");
    }

    #[test]
    fn the_spellings_of_one_skill_agree(
        owner in "[a-z][a-z0-9-]{0,8}",
        repo in "[a-z][a-z0-9_]{0,8}",
        skill in "[a-z]{1,8}",
        branch in "[a-z]{1,4}(/[a-z]{1,4})?",
    ) {
        let meaning = format!("https://github.com/{owner}/{repo} #{branch} @{skill}");
        prop_assert_eq!(&read(&format!("{owner}/{repo}@{skill}#{branch}")), &meaning);
        prop_assert_eq!(&read(&format!("github:{owner}/{repo}#{branch}@{skill}")), &meaning);
        prop_assert_eq!(&read(&format!("https://github.com/{owner}/{repo}.git#{branch}@{skill}")), &meaning);
    }
}
