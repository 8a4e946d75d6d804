//! What the sandbox adds to bubblewrap's own cost.

use std::ffi::OsString;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use skillhost::sandbox::{Backend, Bubblewrap, Job, SandboxError};
use skillhost_tests::program;

use crate::measure::{race, time, time_command};
use crate::report::Report;
use crate::skills;

pub fn run(report: &mut Report) {
    let Some(bwrap) = program("bwrap") else { return };
    let world = skills::world(100);
    let catalog = world.workspace().catalog().build().unwrap();
    let skill = catalog.skills().next().unwrap().name();
    let sandbox = world.workspace().sandbox().unwrap();

    let arguments = Arc::<Mutex<_>>::default();
    let recorder = Recorder(Bubblewrap::at(&bwrap), Arc::clone(&arguments));
    sandbox.clone().backend(recorder).command(&catalog, ["true"]).skill(skill).output().unwrap();
    // A twin of the workspace keeps the mount points that the sandbox makes and removes each time.
    let twin = skills::world(100);
    for file in ["skillhost.toml", "skillhost.lock"].iter().filter(|f| !twin.path(f).exists()) {
        twin.write(file, "");
    }
    let in_twin = |word: &OsString| {
        word.to_str().unwrap().replace(world.root.to_str().unwrap(), twin.root.to_str().unwrap())
    };
    let mut bare = twin.program(&bwrap);
    bare.args(arguments.lock().unwrap().iter().map(in_twin));

    let cli = world.command(&["run", skill, "--", "true"]);
    let [ours, theirs] = race(101, [&mut || time_command(&cli), &mut || time_command(&bare)]);
    report.ratio("`run SKILL -- true`, 100 skills", ours, RIVAL, theirs, 1.5);

    let call = || sandbox.command(&catalog, ["true"]).skill(skill).output().unwrap();
    let [ours, theirs] = race(
        101,
        [&mut || time(|| assert!(call().ending.is_success())), &mut || {
            time(|| assert!(bare.status().unwrap().success()))
        }],
    );
    report.ratio("A sandboxed `true`, from the library", ours, RIVAL, theirs, 1.5);
}

const RIVAL: &str = "`bwrap` with the same mounts";

/// Keeps the arguments with which `bwrap` would run `true` directly, with no limits.
struct Recorder(Bubblewrap, Arc<Mutex<Vec<OsString>>>);

impl Backend for Recorder {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn system_paths(&self, network: bool) -> Vec<std::path::PathBuf> {
        self.0.system_paths(network)
    }

    fn command(&self, job: &Job) -> Result<Command, SandboxError> {
        let mut bare = job.clone();
        bare.words = vec!["/usr/bin/true".into()];
        *self.1.lock().unwrap() = self.0.command(&bare)?.get_args().map(Into::into).collect();
        self.0.command(job)
    }

    fn stop(&self, job: &Job, child: &mut Child) {
        self.0.stop(job, child);
    }
}
