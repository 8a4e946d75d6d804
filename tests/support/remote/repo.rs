use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A `SKILL.md` that passes every lint.
pub fn skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Use when a task calls for {name}.\n---\n{body}\n")
}

/// A real git repository, driven by the `git` program.
pub struct Repo {
    path: PathBuf,
}

impl Repo {
    /// A repository that is there already.
    pub fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn init(path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        let repo = Self { path };
        repo.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        repo
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its `file://` URL.
    pub fn url(&self) -> String {
        url::Url::from_file_path(&self.path).unwrap().to_string()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.prepare(path), content).unwrap();
        self
    }

    /// Writes `FOLDER/SKILL.md`, named after the last part of `folder`.
    pub fn skill(&self, folder: &str, body: &str) -> &Self {
        self.write(
            &format!("{folder}/SKILL.md"),
            skill_md(folder.rsplit('/').next().unwrap(), body),
        )
    }

    #[cfg(unix)]
    pub fn script(&self, path: &str, content: &str) -> &Self {
        use std::os::unix::fs::PermissionsExt;
        self.write(path, content);
        fs::set_permissions(self.path.join(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
        self
    }

    /// Removes a file, a link or a folder.
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        self
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self) -> String {
        self.commit_with(&[])
    }

    /// Commits everything at a time such as `2020-01-02T03:04:05Z`.
    pub fn commit_at(&self, time: &str) -> String {
        self.commit_with(&[("GIT_COMMITTER_DATE", time), ("GIT_AUTHOR_DATE", time)])
    }

    /// Puts a tag on the last commit, moving it if it exists.
    pub fn tag(&self, name: &str) -> &Self {
        self.git(&["tag", "--force", name]);
        self
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git, which must succeed, and returns its output, trimmed.
    pub fn git(&self, arguments: &[&str]) -> String {
        self.run(arguments, &[], b"")
    }

    pub fn git_with_input(&self, arguments: &[&str], input: &[u8]) -> String {
        self.run(arguments, &[], input)
    }

    fn commit_with(&self, variables: &[(&str, &str)]) -> String {
        self.git(&["add", "--all", "--force"]);
        self.run(&["commit", "--quiet", "--allow-empty", "--message=Change"], variables, b"");
        self.head()
    }

    fn run(&self, arguments: &[&str], variables: &[(&str, &str)], input: &[u8]) -> String {
        let mut child = git()
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"])
            .args(arguments)
            .envs(variables.iter().copied())
            .current_dir(&self.path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the tests need git");
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn prepare(&self, path: &str) -> PathBuf {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

/// git, deaf to the configuration of whoever runs the tests.
pub(super) fn git() -> Command {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("GIT_CONFIG_NOSYSTEM", "1");
    command
}
