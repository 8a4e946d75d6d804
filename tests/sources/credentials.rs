//! Private repositories: passwords, tokens, certificates, proxies and ssh.

use std::fs;

use skillhost_tests::remote::{Fault, Forge, Repo, Server, Serving, socks_proxy};
use walkdir::WalkDir;

use crate::archives::zip;
use crate::client::{Client, assert_refused};

fn private(password: &'static str) -> (Forge, Server) {
    let forge = Forge::new();
    forge.repo("acme/tools").skill("review", "Private.").commit();
    let server = forge.serve(Serving { tls: true, password: Some(password), ..Serving::default() });
    (forge, server)
}

fn trusting(server: &Server) -> Client {
    Client::new().with("GIT_SSL_CAINFO", server.authority())
}

/// Fetches, and checks that the secret is neither in the pin nor in any file.
#[track_caller]
fn assert_fetches(client: &Client, source: &str) {
    let fetched = client.get(source).unwrap();
    assert_eq!(fetched.body("review"), "Private.");
    assert!(!format!("{fetched:?}{:?}", client.fetcher()).contains("s3cret"));
    for file in WalkDir::new(client.cache()).into_iter().map(Result::unwrap) {
        let bytes = fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("s3cret"), "{file:?}");
    }
}

#[test]
fn a_credential_helper_is_asked() {
    let (_forge, server) = private("me:s3cret");
    let client = Client::new().with_git_config(&format!(
        "[http]\nsslCAInfo = {}\n[credential]\nhelper = store\n",
        server.authority().display()
    ));
    let line = server.origin().replace("://", "://me:s3cret@");
    fs::write(client.home().join(".git-credentials"), line + "\n").unwrap();
    assert_fetches(&client, &server.url("acme/tools"));
}

#[test]
fn a_password_in_the_url_or_in_a_mirror_is_used_and_kept_nowhere() {
    let (_forge, server) = private("me:s3cret@");
    let origin = server.origin().replace("://", "://me:s3cret%40@");
    for end in ["", ".git", "/-/tree/main/review"] {
        assert_fetches(&trusting(&server).without_git(), &format!("{origin}/acme/tools{end}"));
    }
    let mirror = format!("[url \"{origin}/\"]\ninsteadOf = https://github.com/\n");
    assert_fetches(&trusting(&server).with_git_config(&mirror), "acme/tools");

    let wrong = format!("{}/acme/tools", origin.replace("%40", "-old"));
    let error = trusting(&server).get(&wrong).unwrap_err().to_string();
    assert!(error.contains("authentication failed") && !error.contains("s3cret"), "{error}");
}

#[test]
fn each_token_opens_its_own_host_and_goes_to_no_other() {
    for (token, host, password) in [
        ("GITHUB_TOKEN", "GITHUB_SERVER_URL", "x-access-token:s3cret"),
        ("GITLAB_TOKEN", "GITLAB_HOST", "oauth2:s3cret"),
        ("CI_JOB_TOKEN", "CI_SERVER_URL", "gitlab-ci-token:s3cret"),
    ] {
        let (_forge, server) = private(password);
        let client = || trusting(&server).with(token, "s3cret");
        assert_refused(client().get(&server.url("acme/tools")), &["authentication failed"]);
        assert!(server.take_requests().iter().all(|r| r.header("authorization").is_empty()));

        let at_home = || client().with(host, server.origin());
        assert_fetches(&at_home().without_git(), &server.url("acme/tools"));
        let through_git = at_home().with_git_config("[http]\nextraHeader = X-Team: acme\n");
        assert_fetches(&through_git, &server.url("acme/tools"));
    }
}

#[test]
fn a_redirect_does_not_carry_the_password_away() {
    let (forge, server) = private("me:s3cret");
    let [first, second] = [(); 2].map(|()| forge.serve(Serving::default()));
    first.fail("", Fault::Redirect(second.origin()), usize::MAX);
    let url = first.url("acme/tools").replace("://", "://me:s3cret@");
    assert_fetches(&Client::new(), &url);
    assert!(second.take_requests().iter().all(|r| r.header("authorization").is_empty()));

    server.fail("", Fault::Redirect(second.origin()), usize::MAX);
    assert_refused(trusting(&server).get(&server.url("acme/tools")), &["https to plain http"]);
}

#[test]
fn with_no_credentials_the_error_says_how_to_give_some() {
    let (_forge, server) = private("me:s3cret");
    for client in [trusting(&server), trusting(&server).without_git()] {
        let words = ["authentication failed", "credential helper", "GITHUB_TOKEN"];
        assert_refused(client.get(&server.url("acme/tools")), &words);
    }
}

#[test]
fn a_private_authority_is_trusted_only_once_it_is_named() {
    let (forge, _) = private("");
    let server = forge.serve(Serving { tls: true, ..Serving::default() });
    let (url, authority) = (server.url("acme/tools"), server.authority());
    for client in [Client::new(), Client::new().without_git()] {
        assert_refused(client.get(&url), &["cannot trust", "http.sslCAInfo"]);
    }
    assert_fetches(&Client::new().without_git().with("SSL_CERT_FILE", &authority), &url);
    let scoped = format!("[http \"{}\"]\nsslCAInfo = {}\n", server.origin(), authority.display());
    assert_fetches(&Client::new().with_git_config(&scoped), &url);
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    let (forge, _) = private("");
    let [origin, proxy] = [(); 2].map(|()| forge.serve(Serving::default()));
    let url = origin.url("acme/tools");

    assert_fetches(&Client::new().without_git().with("http_proxy", proxy.origin()), &url);
    let config = format!("[http]\nproxy = {}\n", proxy.origin());
    assert_fetches(&Client::new().with_git_config(&config), &url);
    assert!(origin.take_requests().is_empty() && !proxy.take_requests().is_empty());

    let exempt = Client::new().with("http_proxy", proxy.origin()).with("NO_PROXY", "127.0.0.1");
    assert_fetches(&exempt, &url);
    assert!(proxy.take_requests().is_empty());
}

#[cfg(unix)]
#[test]
fn ssh_works_with_the_users_key_and_fails_at_once_without() {
    let Some(program) = skillhost_tests::program("sshd") else { return };
    let (forge, _) = private("");
    let sshd = skillhost_tests::remote::Sshd::start(&program);
    let path = forge.path().join("acme/tools").display().to_string();

    for url in [format!("ssh://127.0.0.1:{}{path}", sshd.port), format!("localhost:{path}")] {
        assert_fetches(&Client::new().with("GIT_SSH_COMMAND", sshd.command()), &url);
        let stranger = Client::new().with("GIT_SSH_COMMAND", sshd.strangers_command());
        assert_refused(stranger.get(&url), &["authentication failed", "Permission denied"]);
        assert_refused(Client::new().without_git().get(&url), &["needs the `git` program"]);
    }
}

#[test]
fn tokens_go_in_the_order_of_gh_and_a_rejected_one_is_named() {
    let (_forge, server) = private("x-access-token:s3cret");
    let url = server.url("acme/tools");
    for config in ["", "[http]\nextraHeader = X-Team: acme\n"] {
        let client = || trusting(&server).with_git_config(config).with("GH_HOST", server.origin());
        assert_fetches(&client().with("GH_TOKEN", "s3cret").with("GITHUB_TOKEN", "weak"), &url);
        let sent =
            server.take_requests().into_iter().map(|it| it.header("authorization").to_owned());
        let sent: std::collections::BTreeSet<_> = sent.filter(|it| !it.is_empty()).collect();
        assert_eq!(sent.len(), 1);

        assert_fetches(&client().with("GH_TOKEN", "weak").with("GITHUB_TOKEN", "s3cret"), &url);
        assert_fetches(&client().with("GITHUB_ENTERPRISE_TOKEN", "s3cret"), &url);
        for client in [client(), client().with_git_config("").without_git()] {
            let outcome = client.with("GITHUB_TOKEN", "stale").get(&url);
            assert_refused(outcome, &["rejected GITHUB_TOKEN", "is current"]);
        }
        server.take_requests();
    }
}

#[test]
fn a_helper_works_from_a_conditional_include_and_with_ssl_cert_file() {
    let (_forge, server) = private("me:s3cret");
    for (condition, applies) in [
        ("gitdir:~/", true),
        ("gitdir/i:~/.GIT", true),
        ("onbranch:main", true),
        ("hasconfig:remote.*.url:https://git.example/**", true),
        ("gitdir:~/elsewhere/", false),
    ] {
        let config = format!("[includeIf \"{condition}\"]\npath = work.inc\n");
        let client =
            Client::new().with_git_config(&config).with("SSL_CERT_FILE", server.authority());
        Repo::init(client.home().into()).git(&[
            "remote",
            "add",
            "origin",
            "https://git.example/a/b",
        ]);
        fs::write(client.home().join("work.inc"), "[credential]\nhelper = store\n").unwrap();
        let line = server.origin().replace("://", "://me:s3cret@");
        fs::write(client.home().join(".git-credentials"), line + "\n").unwrap();
        let outcome = client.get(&server.url("acme/tools"));
        assert_eq!(outcome.is_ok(), applies, "{condition}: {outcome:?}");
    }
}

#[test]
fn an_authority_for_one_url_serves_its_archives_and_no_others() {
    let forge = Forge::new();
    for path in ["ours/review.zip", "ours-not/review.zip"] {
        forge.file(path, zip(&[("SKILL.md", b"Private.")]));
    }
    let server = forge.serve(Serving { tls: true, ..Serving::default() });
    let (scope, authority) = (server.url("ours"), server.authority());
    let config = format!("[http \"{scope}\"]\nsslCAInfo = {}\n", authority.display());
    let client = Client::new().without_git().with_git_config(&config);
    assert_fetches(&client, &server.url("ours/review.zip"));
    assert_refused(client.get(&server.url("ours-not/review.zip")), &["cannot trust"]);
}

#[test]
fn a_socks_proxy_is_used() {
    let (forge, _) = private("");
    forge.file("review.zip", zip(&[("SKILL.md", b"Private.")]));
    let server = forge.serve(Serving::default());
    let client = Client::new().without_git().with("ALL_PROXY", socks_proxy(&server));
    for path in ["acme/tools", "review.zip"] {
        assert_fetches(&client, &format!("http://localhost:1/{path}"));
    }
}

#[test]
fn where_only_git_gets_through_it_is_used() {
    let (forge, _) = private("");
    let [server, proxy] = [(); 2].map(|()| forge.serve(Serving::default()));
    // git passes over this variable in capitals.
    proxy.fail("", Fault::Status(407), usize::MAX);
    let client = Client::new().with("HTTP_PROXY", proxy.origin());
    assert_fetches(&client, &server.url("acme/tools"));
    assert_refused(client.without_git().get(&server.url("acme/tools")), &["407", "proxy"]);
}
