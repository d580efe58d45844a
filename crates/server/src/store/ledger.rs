//! What counts against the limit on stored bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Default)]
pub struct Ledger(Arc<AtomicUsize>);

/// Some bytes of a ledger. They count until the last request that uses them has ended.
pub struct Charge {
    pub bytes: usize,
    ledger: Ledger,
}

impl Ledger {
    pub fn bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub fn charge(&self, bytes: usize) -> Charge {
        self.0.fetch_add(bytes, Ordering::Relaxed);
        Charge { bytes, ledger: self.clone() }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.ledger.0.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
