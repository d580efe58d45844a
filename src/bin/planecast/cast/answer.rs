//! What differs from one kind of cast to another, behind one trait.

use planecast::io::_results::Row;
use planecast::{Caster, Plane, Rays};

use super::picture::Picture;
use super::sink::Outlet;
use super::tally::Tally;
use crate::failure::Failure;

/// One kind of cast. Its value is whatever it keeps from one batch to the next.
pub trait Answerer: Default {
    /// What the rays are cast at. The thread that paints sees it too.
    type Target: Sync;
    /// A row of its table.
    type Row: Row + Send;

    /// Casts the rays, has the tally check the results, and sends their rows in order.
    fn answer(&mut self, target: &Self::Target, batch: Batch<'_, Self::Row>)
    -> Result<(), Failure>;

    /// Draws a row, when the output is a picture. Only a cast that can be of pixels needs it.
    fn paint(_: &Self::Target, _: &Self::Row, _: &mut Picture<'_>) {}
}

/// Takes the whole input through an [`Answerer`] that its caller chooses.
pub trait Driver {
    fn drive<A: Answerer>(&self, target: &A::Target) -> Result<(), Failure>;
}

/// Some consecutive rays, and where their rows and their story go.
pub struct Batch<'a, R> {
    /// The number of the first ray in the whole input.
    pub first: u64,
    pub rays: Rays<'a>,
    /// One for each ray with `--planes`, and otherwise none.
    pub planes: &'a [Plane],
    pub caster: &'a Caster,
    pub tally: &'a mut Tally,
    pub outlet: &'a Outlet<R>,
}
