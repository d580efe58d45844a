//! The progress bar.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::args::Args;
use crate::paths::is_stream;

/// Shown only on a terminal, and not among rows that scroll by on it.
pub fn progress_bar(args: &Args, size: Option<u64>) -> ProgressBar {
    if !io::stderr().is_terminal() || (is_stream(&args.output) && io::stdout().is_terminal()) {
        return ProgressBar::hidden();
    }
    let template = match size {
        Some(_) => "{wide_bar} {percent:>3}%  {msg} rays, {eta} left",
        None => "{spinner} {msg} rays in {elapsed}",
    };
    let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::stderr())
        .with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
        .with_message("0")
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
