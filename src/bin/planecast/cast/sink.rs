//! Where result rows go, on a thread of their own so that writing overlaps casting.

use std::sync::mpsc::{self, SyncSender};
use std::{panic, thread};

use planecast::io::_results::Row;

use crate::failure::Failure;
use crate::output::TableFile;

const BATCH_ROWS: usize = 1 << 15;
/// A whole block's rows can wait here while the next block is cast.
const QUEUED_BATCHES: usize = super::block::BLOCK_RAYS / BATCH_ROWS;

/// Takes rows in order. Dropping it unfinished leaves an existing file as it was.
pub trait Sink<R>: Send {
    fn write(&mut self, rows: &[R]) -> Result<(), Failure>;
    fn finish(self: Box<Self>) -> Result<(), Failure>;
}

impl<R: Row + Send> Sink<R> for TableFile<R> {
    fn write(&mut self, rows: &[R]) -> Result<(), Failure> {
        TableFile::write(self, rows)
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        TableFile::finish(*self)
    }
}

/// The casting thread's end of the way to a [`Sink`].
pub struct Outlet<R>(SyncSender<Vec<R>>);

impl<R> Outlet<R> {
    pub fn send(&self, mut rows: impl Iterator<Item = R>) -> Result<(), Failure> {
        loop {
            let batch: Vec<R> = rows.by_ref().take(BATCH_ROWS).collect();
            if batch.is_empty() {
                return Ok(());
            }
            // Only a sink that has failed hangs up, and `feed` reports that failure instead.
            self.0.send(batch).map_err(|_| Failure::ClosedPipe)?;
        }
    }
}

/// Runs `produce` while `sink` takes what it sends.
pub fn feed<R: Send>(
    sink: &mut dyn Sink<R>,
    produce: impl FnOnce(&Outlet<R>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (sender, batches) = mpsc::sync_channel::<Vec<R>>(QUEUED_BATCHES);
    thread::scope(|scope| {
        let writer = scope.spawn(move || batches.iter().try_for_each(|rows| sink.write(&rows)));
        let produced = produce(&Outlet(sender));
        writer.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).and(produced)
    })
}
