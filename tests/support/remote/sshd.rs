use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use tempfile::TempDir;

/// OpenSSH's server on loopback, which admits the current user with one key. It stops when dropped.
pub struct Sshd {
    folder: TempDir,
    pub port: u16,
    is_stopped: Arc<AtomicBool>,
}

impl Sshd {
    /// `program` is the absolute path of `sshd`.
    pub fn start(program: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        for key in ["host", "user", "stranger"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", key]).current_dir(&folder);
            assert!(keygen.status().unwrap().success());
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, at) = (listener.local_addr().unwrap().port(), folder.path().display());
        let config = folder.path().join("sshd_config");
        let server = format!(
            "HostKey {at}/host\nAuthorizedKeysFile {at}/user.pub\nStrictModes no\nUsePAM no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nAcceptEnv GIT_PROTOCOL\n\
             KexAlgorithms curve25519-sha256\nSetEnv HOME={at}\n"
        );
        fs::write(&config, server).unwrap();
        fs::write(folder.path().join(".gitconfig"), "[uploadpack]\nallowFilter = true\n").unwrap();
        // Run by root, sshd insists on this folder, which only its service would make.
        _ = fs::create_dir_all("/run/sshd");

        let is_stopped = Arc::new(AtomicBool::new(false));
        let (program, stopped) = (program.to_owned(), Arc::clone(&is_stopped));
        // One sshd for each connection, as under inetd: no race for the port, and nothing to kill.
        thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !stopped.load(SeqCst)) {
                let mut sshd = Command::new(&program);
                sshd.args(["-i", "-e", "-f"]).arg(&config).stderr(Stdio::null());
                sshd.stdin(OwnedFd::from(socket.try_clone().unwrap()))
                    .stdout(OwnedFd::from(socket));
                thread::spawn(move || sshd.status());
            }
        });
        Self { folder, port, is_stopped }
    }

    /// A `GIT_SSH_COMMAND` with the right key, for which every host name means this server.
    pub fn command(&self) -> String {
        self.command_with("user")
    }

    /// The same, with a key that the server does not know.
    pub fn strangers_command(&self) -> String {
        self.command_with("stranger")
    }

    fn command_with(&self, key: &str) -> String {
        let (at, port) = (self.folder.path().display(), self.port);
        format!(
            "ssh -F none -i {at}/{key} -l \"$(id -un)\" -o HostName=127.0.0.1 -o Port={port} -o IdentitiesOnly=yes \
             -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile={at}/known_hosts"
        )
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.is_stopped.store(true, SeqCst);
        _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}
