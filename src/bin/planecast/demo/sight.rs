//! What a ray sees: a solid, behind any number of translucent rectangles.

use std::array::from_fn;

use planecast::vector::{normalize, rotate};
use planecast::{Hit, HitLists, ShapeId};
use rayon::prelude::*;

use super::space::Vector;
use super::stage::{Look, Sheet, Stage};
use crate::colour::Colour;

const RIM_WIDTH: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Sight {
    pub surface: Option<Surface>,
    pub veil: Veil,
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub shape: ShapeId,
    pub t: f32,
    pub normal: Vector,
}

/// What rectangles do to the light from behind them.
#[derive(Clone, Copy)]
pub struct Veil {
    added: Colour,
    pub passed: Colour,
}

impl Veil {
    /// `hits` are on rectangles, topmost first.
    pub fn new<'a>(stage: &Stage, hits: impl IntoIterator<Item = &'a Hit>) -> Self {
        let mut veil = Self { added: Colour::default(), passed: Colour::WHITE };
        for hit in hits {
            if let Some(Look::Sheet(sheet)) = hit.shape().map(|shape| stage.look(shape))
                && let Some(next) = Self::of_sheet(sheet, hit.uv())
            {
                veil = Self { added: veil.over(next.added), passed: veil.passed * next.passed };
            }
        }
        veil
    }

    pub fn over(&self, behind: Colour) -> Colour {
        self.added + self.passed * behind
    }

    /// `None` where a corner is rounded off.
    fn of_sheet(sheet: &Sheet, local: [f32; 2]) -> Option<Self> {
        let &Sheet { size, corner, colour, opacity, is_glass } = sheet;
        let [x, y] = from_fn(|i| (local[i].abs() - size[i] / 2.0 + corner).max(0.0));
        let inset = corner - x.hypot(y);
        let (added, passed) = match is_glass {
            _ if inset < 0.0 && corner > 0.0 => return None,
            false => (colour * opacity, Colour::WHITE * (1.0 - opacity)),
            true if inset < RIM_WIDTH => (colour.mix(Colour::WHITE, 0.2), Colour::WHITE * 0.1),
            true => (colour * (0.3 * opacity), Colour::WHITE.mix(colour, opacity) * 0.95),
        };
        Some(Self { added, passed })
    }
}

/// Adds a sight for each ray, from its nearest solid and all its rectangles.
pub fn extend(sights: &mut Vec<Sight>, stage: &Stage, solids: &[Hit], sheets: &HitLists) {
    sights.par_extend(solids.par_iter().enumerate().map(|(ray, solid)| Sight {
        surface: surface(stage, solid),
        veil: Veil::new(stage, sheets[ray].iter().filter(|sheet| sheet.t() < solid.t())),
    }));
}

fn surface(stage: &Stage, hit: &Hit) -> Option<Surface> {
    let shape = hit.shape()?;
    let normal = match stage.look(shape) {
        Look::Solid { model: Some(model), transform, .. } => {
            let (local, scale) = (model.normal(hit.primitive(), hit.uv()), transform.scale());
            normalize(rotate(transform.rotation(), from_fn::<_, 3, _>(|i| local[i] / scale[i])))
        }
        _ => stage.scene.normal(hit)?,
    };
    Some(Surface { shape, t: hit.t(), normal })
}
