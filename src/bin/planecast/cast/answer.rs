//! Casts a block, in bounded memory.

use planecast::named::{Answers, Spec};
use planecast::{Caster, Hit, PlaneCast, Runner, World, WorldHits, WorldPlanes, WorldRays};
use pollster::block_on;

use super::args::Args;
use super::block::{BLOCK_RAYS, Block};
use crate::failure::Failure;

/// The most hits of one cast, unless one ray has more: 56 MiB. Another's are being written meanwhile.
const HIT_BUDGET: usize = 1 << 21;

/// Takes some answers, with the number of their first ray.
type Outlet<'a> = &'a mut dyn FnMut(u64, Answers<'static>) -> Result<(), Failure>;

pub struct Answerer<'a> {
    args: &'a Args,
    spec: Spec,
    /// Without one, the rays meet planes.
    world: Option<&'a World>,
    caster: Caster,
    /// How many rays' hits are listed at once.
    stride: usize,
}

impl<'a> Answerer<'a> {
    pub fn new(args: &'a Args, mut spec: Spec, world: Option<&'a World>) -> Result<Self, Failure> {
        spec.verifies = args.verify;
        Ok(Self { args, spec, world, caster: args.caster()?, stride: BLOCK_RAYS })
    }

    pub fn answer(&mut self, block: Block, outlet: Outlet<'_>) -> Result<(), Failure> {
        let (Self { args, spec, .. }, runner) = (&*self, Runner::Caster(&self.caster));
        let answers = match self.world {
            Some(world) if spec.kind.lists_hits => {
                return self.list(world, block.first, block.rays, outlet);
            }
            Some(world) => block_on(spec.cast(world, runner, block.rays, None)),
            None => {
                let planes =
                    WorldPlanes::Double(args.plane.map_or(block.planes, |it| vec![it]).into());
                let cast = PlaneCast {
                    planes,
                    rebasing: args.reading.origin,
                    precision: args.precision(),
                };
                block_on(cast.run(runner, block.rays, (spec.has_normals, spec.verifies), None))
            }
        };
        outlet(block.first, answers?)
    }

    /// Nothing tells in advance how many hits a ray has. So each cast is capped to fit the budget,
    /// and if that cut a list, it is made again on fewer rays with a larger capacity for each.
    fn list(
        &mut self,
        world: &World,
        first: u64,
        rays: WorldRays<'static>,
        outlet: Outlet<'_>,
    ) -> Result<(), Failure> {
        let mut done = 0;
        while done < rays.len() {
            let (part, mut spec) = (rays.part(done..done + self.stride), self.spec);
            let (len, share) = (part.len(), (HIT_BUDGET / part.len()) as u32);
            let is_capped = len > 1 && spec.query.max_hits().is_none_or(|wanted| wanted > share);
            if is_capped {
                spec.query = spec.query.with_max_hits(share);
            }
            let answers = block_on(spec.cast(world, Runner::Caster(&self.caster), part, None))?;
            let lists = answers.hits().and_then(WorldHits::lists).expect("the question lists hits");
            if is_capped && (0..len).any(|ray| lists.is_truncated(ray)) {
                self.stride = len.div_ceil(8);
                continue;
            }
            if 8 * lists.iter().map(<[Hit]>::len).max().unwrap_or(0) * self.stride <= HIT_BUDGET {
                self.stride = (2 * self.stride).min(BLOCK_RAYS);
            }
            outlet(first + done as u64, answers)?;
            done += len;
        }
        Ok(())
    }
}
