//! A container engine's command-line client, and the image that it starts.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use skillhost_format::SandboxBackend;

use crate::environment::Environment;
use crate::error::SandboxError;
use crate::sandbox::programs;

const DEFAULT_IMAGE: &str = "docker.io/library/python:3-slim";

#[derive(Clone)]
pub(in crate::sandbox) struct Containers {
    kind: SandboxBackend,
    pub(super) program: PathBuf,
    /// The client needs the user's variables to find its engine. No container gets them.
    environment: Environment,
    image: String,
    image_id: OnceLock<String>,
}

impl Containers {
    pub(in crate::sandbox) fn find(
        kind: SandboxBackend,
        image: Option<&str>,
        environment: &Environment,
        untrusted: &[PathBuf],
    ) -> Result<Self, SandboxError> {
        let (name, image) = (kind.name(), image.unwrap_or(DEFAULT_IMAGE).to_owned());
        // Podman would take `docker-archive:FILE` and the like for a source to load from.
        let is_source =
            ["containers-storage", "dir", "docker-archive", "docker-daemon", "oci", "oci-archive"]
                .iter()
                .any(|transport| {
                    image.split_once(':').is_some_and(|(first, _)| first == *transport)
                });
        if is_source || !image.starts_with(|first: char| first.is_ascii_alphanumeric()) {
            let reason = format!("`{image}` is not the name of an image");
            return Err(SandboxError::unusable(reason, format!("see `{name} images`")));
        }
        let program = programs::trusted(name, environment, untrusted).ok_or_else(|| {
            SandboxError::unusable(
                format!("`{name}` is not on the PATH"),
                "install Podman or Docker",
            )
        })?;
        Ok(Self {
            kind,
            program,
            environment: environment.clone(),
            image,
            image_id: OnceLock::new(),
        })
    }

    pub(in crate::sandbox) fn name(&self) -> &'static str {
        self.kind.name()
    }

    pub(super) fn is_podman(&self) -> bool {
        self.kind == SandboxBackend::Podman
    }

    pub(in crate::sandbox) fn version(&self) -> Option<String> {
        // As in `Docker version 28.2.2, build e6534b4`.
        let said = self.ask(&["--version"]).ok()?;
        Some(said.split_whitespace().nth(2)?.trim_end_matches(',').to_owned())
    }

    /// What the image's name stands for now. Containers start from that very image from here on.
    pub(in crate::sandbox) fn image_id(&self) -> Result<&str, SandboxError> {
        if let Some(id) = self.image_id.get() {
            return Ok(id);
        }
        let id = self.ask(&["image", "inspect", "--format", "{{.Id}}", &self.image])?;
        Ok(self.image_id.get_or_init(|| id.trim_start_matches("sha256:").to_owned()))
    }

    pub(super) fn image(&self) -> &str {
        self.image_id.get().unwrap_or(&self.image)
    }

    /// The user in a container whose files belong to our own user outside it.
    pub(super) fn user(&self) -> Result<String, SandboxError> {
        #[cfg(target_os = "linux")]
        if !self.is_podman() && !rustix::process::getuid().is_root() {
            let info = self.ask(&["info", "--format", "{{json .}}"])?;
            let maps_root = ["name=rootless", r#""rootless":true"#, "Docker Desktop"];
            if !maps_root.iter().any(|sign| info.contains(sign)) {
                let (user, group) = (rustix::process::getuid(), rustix::process::getgid());
                return Ok(format!("{}:{}", user.as_raw(), group.as_raw()));
            }
        }
        // A rootless engine, and one in a virtual machine, map their root to us.
        Ok("0:0".into())
    }

    /// A program of the host, with the variables that the client needs.
    pub(super) fn on_host(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment.vars()).current_dir("/");
        command
    }

    pub(super) fn ask(&self, words: &[&str]) -> Result<String, SandboxError> {
        let refuse = |said: &str| {
            SandboxError::unusable(format!("{} failed: {said}", self.name()), self.remedy(said))
        };
        let mut client = self.on_host(&self.program);
        // Ctrl-C must not end the client that is removing a container because of it.
        skillhost_system::in_own_group(&mut client);
        let output = client.args(words).stdin(Stdio::null()).output();
        let output = output.map_err(|error| refuse(&error.to_string()))?;
        if !output.status.success() {
            return Err(refuse(String::from_utf8_lossy(&output.stderr).trim()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub(super) fn remedy(&self, said: &str) -> String {
        let (name, said) = (self.name(), said.to_lowercase());
        let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
        if mentions(&["image not known", "no such image", "unable to find image"]) {
            format!("run `{name} pull {}`, or name another image with `--image`", self.image)
        } else if mentions(&["/bin/sh"]) {
            "name an image that has `/bin/sh` with `--image`".into()
        } else {
            format!("check that `{name} info` works, and start its service or machine if not")
        }
    }
}
