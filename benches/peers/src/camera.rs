//! Embree is given a camera's rays along a Z curve, so that each of its packets is a tile of pixels.

use std::sync::Arc;

use crate::embree::{self, Embree};
use crate::error::Result;
use crate::input::Input;
use crate::peer::Peer;
use crate::timing::Entrant;
use crate::trial::Regrouped;

/// The pixels in a row of the workload's camera.
const COLUMNS: usize = 1024;

pub fn embree_entrants<'a>(
    embree: &'a Embree,
    input: &Input,
    peer: Peer,
) -> Result<Vec<Entrant<'a>>> {
    let spread = |at: usize| (0..COLUMNS.ilog2()).map(|bit| (at & 1 << bit) << bit).sum::<usize>();
    let mut order: Vec<usize> = (0..input.rays.len()).collect();
    order.sort_by_cached_key(|ray| spread(ray % COLUMNS) | spread(ray / COLUMNS) << 1);
    let mut places = vec![vec![]; order.len()];
    order.iter().enumerate().for_each(|(place, &ray)| places[ray].push(place));

    let (rays, places) = (Vec::from_iter(order.iter().map(|&ray| input.rays[ray])), places.into());
    let in_tiles = |entrant: Entrant<'a>| {
        Entrant::new(
            entrant.setting,
            Regrouped { rays: entrant.trial, places: Arc::clone(&places) },
        )
    };
    let entrants = embree::entrants(embree, input, &rays, peer == Peer::EmbreeRobust)?;
    Ok(entrants.into_iter().map(in_tiles).collect())
}
