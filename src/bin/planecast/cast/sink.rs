//! Where answers go, on a thread of their own so that writing overlaps casting.

use std::sync::mpsc::{self, SyncSender};
use std::{panic, thread};

use planecast::named::Answers;

use super::picture::Picture;
use crate::failure::Failure;
use crate::output::TableFile;

/// Takes answers in order. Dropping it unfinished leaves an existing file as it was.
pub enum Sink<'a> {
    Table(Box<TableFile>),
    Picture(Box<Picture<'a>>),
}

/// Answers, with the number of their first ray, point or origin.
type Numbered = (u64, Answers<'static>);

impl Sink<'_> {
    /// Runs `produce`, and takes what it sends meanwhile.
    pub fn feed(
        &mut self,
        produce: impl FnOnce(SyncSender<Numbered>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (sender, batches) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            let writer = scope.spawn(move || batches.iter().try_for_each(|it| self.write(it)));
            let produced = produce(sender);
            writer.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).and(produced)
        })
    }

    fn write(&mut self, (first, answers): Numbered) -> Result<(), Failure> {
        match self {
            Self::Table(table) => return table.write(first, &answers),
            Self::Picture(picture) => picture.draw(first, &answers),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Failure> {
        match self {
            Self::Table(table) => table.finish(),
            Self::Picture(picture) => picture.save(),
        }
    }
}
