//! Pools whose threads can be waited for.

use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::queue::stopped;
use crate::error::Result;

/// A pool of `count` threads, or for 0 of one for each core. Drop it first, which tells them to end.
pub fn pool(count: usize, name: &str) -> Result<(ThreadPool, JoinedOnDrop)> {
    let mut threads = JoinedOnDrop(Vec::new());
    let pool = ThreadPoolBuilder::new()
        .num_threads(count)
        .spawn_handler(|member| {
            let builder = thread::Builder::new().name(format!("{name}-{}", member.index()));
            threads.0.push(builder.spawn(|| member.run())?);
            Ok(())
        })
        .build()
        .map_err(|error| stopped(&format!("its threads would not start ({error})")))?;
    Ok((pool, threads))
}

/// A thread that has used EGL calls it again as it ends, and crashes if the process is exiting.
#[derive(Debug)]
pub struct JoinedOnDrop(pub Vec<JoinHandle<()>>);

impl Drop for JoinedOnDrop {
    fn drop(&mut self) {
        let current = thread::current().id();
        if self.0.iter().all(|member| member.thread().id() != current) {
            for member in self.0.drain(..) {
                let _ = member.join();
            }
        }
    }
}
