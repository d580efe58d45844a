//! Where a cast takes place, and what to advise when f32 is too coarse there.

use std::array::from_fn;

use planecast::verify::Report;
use planecast::{Origin, Rebasing, World};

use crate::console::spell;

#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    pub origin: Origin,
    pub rebasing: Rebasing,
    pub world: Option<&'a World>,
}

impl Frame<'_> {
    /// The likeliest cause of an inconclusive report, and its remedy. `start` is where a ray began.
    pub fn remedy(&self, report: &Report, start: Option<[f64; 3]>) -> String {
        let (is_scene, is_given) = (self.world.is_some(), self.rebasing != Rebasing::Auto);
        let far_start = start.filter(|&it| (is_given || !is_scene) && self.is_far(&[it]));
        let exact = if is_scene { "" } else { ", or judge their bits with --exact" };
        if is_given && self.world.and_then(World::bounds).is_some_and(|bounds| self.is_far(&bounds))
        {
            "the scene lies too far from the origin for f32, so use --origin auto".to_owned()
        } else if report.undecidable() > report.borderline() {
            format!("look for rays that are not finite, are huge or run along a surface{exact}")
        } else if let Some(start) = far_start {
            format!(
                "they start too far from the origin for f32, so give one near them, such as \
                 --origin {}, or start them nearer to what they hit",
                spell(Origin::near([start]).position())
            )
        } else if is_scene {
            "they start just off a surface, graze one, or meet an edge, a tie or the range's end, so \
             move them a little"
                .to_owned()
        } else {
            format!("they start in their plane or graze it, so move them off it{exact}")
        }
    }

    /// Whether these points of the world would want an origin of their own.
    fn is_far(&self, points: &[[f64; 3]]) -> bool {
        let origin = self.origin.position();
        let offsets = points.iter().map(|point| from_fn(|axis| point[axis] - origin[axis]));
        Origin::near(offsets) != Origin::ZERO
    }
}
