use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Repo;
use crate::Run;

const PASSWORD: &str = "correct-horse";

/// A real Gitea on loopback, with SQLite and the one user `acme`. It stops when dropped.
pub struct Gitea {
    pub origin: String,
    /// A token of `acme`'s, with every right.
    pub token: String,
    process: Child,
    _folder: TempDir,
}

impl Gitea {
    /// Takes the program from `GITEA`, which `.ci/gitea` prints. `None` if there is none.
    pub fn start() -> Option<Self> {
        let program = crate::program(&env::var("GITEA").unwrap_or("gitea".into()))?;
        let folder = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (origin, at) = (format!("http://127.0.0.1:{port}"), folder.path().display());
        let config = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = {at}\n\
             [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {origin}/\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nPATH = {at}/gitea.db\nSQLITE_JOURNAL_MODE = WAL\n\
             [security]\nINSTALL_LOCK = true\n[oauth2]\nJWT_SIGNING_ALGORITHM = HS256\n\
             [cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n\
             [indexer]\nISSUE_INDEXER_TYPE = db\n[log]\nLEVEL = Error\n"
        );
        fs::write(folder.path().join("app.ini"), config).unwrap();
        let gitea = |arguments: &str| {
            let mut command = Command::new(&program);
            command.env_clear().env("PATH", env::var_os("PATH").unwrap());
            command.env("HOME", folder.path()).env("USER", "git").current_dir(&folder);
            command.arg("--config").arg(folder.path().join("app.ini")).args(arguments.split(' '));
            command
        };
        Run::of(&mut gitea("migrate")).ok();
        let user = format!(
            "admin user create --username acme --password {PASSWORD} --email acme@example.invalid \
             --must-change-password=false"
        );
        Run::of(&mut gitea(&user)).ok();
        let process = gitea("web").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut server = Self { origin, token: String::new(), process, _folder: folder };
        let is_up = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(100));
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        assert!(is_up, "Gitea did not start");
        let token = json!({"name": "tests", "scopes": ["all"]});
        server.token =
            server.api(Method::POST, "users/acme/tokens", token)["sha1"].as_str().unwrap().into();
        Some(server)
    }

    /// Creates `acme/NAME`, pushes every branch and tag of `repo` to it, and returns its URL.
    pub fn host(&self, name: &str, repo: &Repo, private: bool) -> String {
        self.api(Method::POST, "user/repos", json!({"name": name, "private": private}));
        let url = format!("{}/acme/{name}", self.origin);
        let with_token = url.replace("://", &format!("://acme:{}@", self.token));
        // Gitea takes in a push later, from a queue. Until then it calls the repository empty and
        // serves no archive, and the first branch that it sees becomes the default.
        repo.git(&["push", &with_token, "HEAD"]);
        let is_taken_in = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(100));
            self.api(Method::GET, &format!("repos/acme/{name}"), Value::Null)["empty"] == false
        });
        assert!(is_taken_in, "Gitea did not take in the push");
        repo.git(&["push", "--mirror", &with_token]);
        url
    }

    pub fn rename(&self, old: &str, new: &str) {
        self.api(Method::PATCH, &format!("repos/acme/{old}"), json!({"name": new}));
    }

    fn api(&self, method: Method, path: &str, body: Value) -> Value {
        #[allow(deprecated, reason = "it is the provider that the product builds")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().build().unwrap();
        let request = client.request(method, format!("{}/api/v1/{path}", self.origin));
        let response = request.basic_auth("acme", Some(PASSWORD)).json(&body).send().unwrap();
        response.error_for_status().unwrap().json().unwrap()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
