//! The memory that a world's edits have left for its next casts to take.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use planecast::World;
use pyo3::PyResult;

use crate::needs::{self, Deferred};

/// For each [`Deferred`] kind, the bytes of the edits since a cast last built it. It goes with a
/// world, and is shared for just as long as that is.
#[derive(Clone, Default)]
pub struct Debts(Arc<[AtomicUsize; Deferred::COUNT]>);

impl Debts {
    /// Those of a world that has just been read.
    pub fn unknown() -> Self {
        Self(Arc::new([usize::MAX; Deferred::COUNT].map(AtomicUsize::new)))
    }

    /// Call it before an edit that needs so many `bytes`.
    pub fn incur(&mut self, world: &World, bytes: usize) -> PyResult<()> {
        if Arc::strong_count(&self.0) > 1 {
            needs::unsharing(world).check()?;
            self.0 = Arc::new(self.0.each_ref().map(|it| it.load(Relaxed).into()));
        }
        self.0.iter().for_each(|it| it.store(it.load(Relaxed).saturating_add(bytes), Relaxed));
        Ok(())
    }

    /// Does `work`, which builds these `kinds`, if there is memory for them.
    pub fn settle<T>(
        &self,
        world: &World,
        kinds: &[Deferred],
        work: impl FnOnce() -> PyResult<T>,
    ) -> PyResult<T> {
        let debt = |kind: &Deferred| &self.0[*kind as usize];
        let (owed, mut earlier) = (|| kinds.iter().filter(|it| debt(it).load(Relaxed) > 0), 0);
        for kind in owed() {
            let mut need = kind.after(debt(kind).load(Relaxed));
            need.headroom = earlier;
            if need.check().is_err() {
                need.bytes = need.bytes.min(kind.of(world));
                need.check()?;
            }
            earlier += need.bytes;
        }
        let done = work()?;
        owed().for_each(|kind| debt(kind).store(0, Relaxed));
        Ok(done)
    }
}
