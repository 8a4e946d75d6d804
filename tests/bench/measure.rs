//! Times work, and interleaves rivals so that the machine's moods hit them alike.

use std::process::{Command, Stdio};
use std::time::Instant;

use skillhost_tests::Run;
use wait4::Wait4;

/// Makes this program start another and report what it used.
pub const LAUNCH: &str = "--launch";

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub seconds: f64,
    /// Zero for work done in this process.
    pub peak_mb: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Measured {
    pub median: f64,
    /// The range of the middle half of the runs, as a share of the median.
    pub spread: f64,
    pub peak_mb: f64,
}

/// Runs the rivals in turn, once to warm up and then `rounds` times. Each does its own set-up, and
/// returns the sample of the part that counts.
pub fn race<const N: usize>(
    rounds: usize,
    mut rivals: [&mut dyn FnMut() -> Sample; N],
) -> [Measured; N] {
    let mut samples: [Vec<Sample>; N] = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for (rival, samples) in rivals.iter_mut().zip(&mut samples) {
            samples.extend(Some(rival()).filter(|_| round > 0));
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let quartile = |which: usize| samples[samples.len() * which / 4].seconds;
        Measured {
            median: quartile(2),
            spread: (quartile(3) - quartile(1)) / quartile(2),
            peak_mb: samples.iter().map(|sample| sample.peak_mb).fold(0.0, f64::max),
        }
    })
}

/// Times work in this process.
pub fn time<T>(work: impl FnOnce() -> T) -> Sample {
    let start = Instant::now();
    std::hint::black_box(work());
    Sample { seconds: start.elapsed().as_secs_f64(), peak_mb: 0.0 }
}

/// Times a command from `World`, which must succeed. Its standard output is thrown away.
pub fn time_command(command: &Command) -> Sample {
    time_command_with_input(command, Stdio::null())
}

pub fn time_command_with_input(command: &Command, input: impl Into<Stdio>) -> Sample {
    // A child's peak memory starts at its parent's, so a fresh, small process starts it.
    let mut launcher = Command::new(std::env::current_exe().unwrap());
    launcher.arg(LAUNCH).arg(command.get_program()).args(command.get_args());
    launcher.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    launcher.current_dir(command.get_current_dir().unwrap()).stdin(input);
    let used = Run::of(&mut launcher).ok().json();
    Sample { seconds: used[0].as_f64().unwrap(), peak_mb: used[1].as_f64().unwrap() }
}

pub fn launch(command: &[String]) {
    let mut child = Command::new(&command[0]);
    child.args(&command[1..]).stdout(Stdio::null());
    let start = Instant::now();
    #[allow(clippy::zombie_processes, reason = "`wait4` reaps it")]
    let used = child.spawn().unwrap().wait4().unwrap();
    println!("[{}, {}]", start.elapsed().as_secs_f64(), used.rusage.maxrss as f64 / 1e6);
    assert!(used.status.success(), "{command:?} failed");
}
