//! The share of light that gets along one ray. Twin of `shaders/transmission.wgsl`.

use super::collect::{Collector, Interest, NOWHERE};
use crate::geometry::Ray;
use crate::geometry::rounding::{SEAM_DEPTH, SEAM_WIDTH};
use crate::geometry::vector::max_abs;
use crate::scene::mesh::{Part, Role};
use crate::scene::{Hit, Mesh, Shape, ShapeId, Store};

/// What is left of a ray's light, after crossings that may come in any order within each body.
#[derive(Clone, Copy)]
pub struct Dimming {
    /// In f64, so that their order hardly ever changes a bit of the share.
    product: f64,
    /// Entries less exits, through the solids of this body.
    depth: i32,
}

impl Dimming {
    pub const NONE: Self = Self { product: 1.0, depth: 0 };

    /// A body counts as often as the ray enters its solids or leaves them, whichever is more. So it
    /// counts for a ray that starts or ends within it too.
    #[inline(always)]
    pub fn cross(&mut self, transmittance: f32, part: Part, is_front: bool) {
        let step = match part.role() {
            Role::None => return,
            Role::Open => 0,
            role if is_front ^ part.is_flipped() ^ (role == Role::Cavity) => 1,
            _ => -1,
        };
        if step * self.depth >= 0 {
            self.pass(transmittance);
        }
        self.depth += step;
    }

    #[inline(always)]
    fn pass(&mut self, transmittance: f32) {
        self.product *= f64::from(transmittance);
    }

    #[inline(always)]
    pub fn leave_body(&mut self) {
        self.depth = 0;
    }

    #[inline(always)]
    pub fn share(&self) -> f32 {
        self.product as f32
    }
}

#[derive(Clone)]
pub struct Transmission<'a> {
    store: &'a Store,
    dimming: Dimming,
    /// The least transmittance of a near miss. As in a count, those stand in until there is a crossing.
    grazed: Option<f32>,
    /// The `t` and the transmittance of each crossing of an open shell that is beside an edge.
    seams: Vec<(f32, f32)>,
}

impl<'a> Transmission<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, dimming: Dimming::NONE, grazed: Some(1.0), seams: Vec::new() }
    }

    /// Sheets that abut may overlap by their rounding, so of the crossings at one seam only the darkest counts.
    #[inline]
    pub fn share(mut self, ray: impl FnOnce() -> Ray) -> f32 {
        if self.seams.len() > 1 {
            let ray = ray();
            let start = max_abs(ray.origin()) / max_abs(ray.direction());
            self.seams.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            self.seams.dedup_by(|(t, transmittance), kept| {
                let is_same = *t - kept.0 <= SEAM_DEPTH * (start + *t);
                kept.1 = if is_same { kept.1.min(*transmittance) } else { kept.1 };
                is_same
            });
        }
        self.seams.iter().for_each(|&(_, transmittance)| self.dimming.pass(transmittance));
        self.grazed.unwrap_or(self.dimming.share())
    }

    #[inline(always)]
    fn transmittance(&self, hit: &Hit) -> f32 {
        self.store.shapes.get(ShapeId::new(hit.shape)).map_or(0.0, Shape::transmittance)
    }

    #[inline(always)]
    fn pass(&mut self, transmittance: f32) {
        self.dimming.pass(transmittance);
        self.grazed = None;
    }

    /// An opaque mesh is never asked for its `part`, so it needs no shells.
    #[inline(always)]
    fn cross(&mut self, hit: &Hit, part: impl FnOnce() -> Part) {
        let transmittance = self.transmittance(hit);
        if transmittance == 0.0 {
            return self.pass(0.0);
        }
        let (part, [u, v]) = (part(), hit.uv());
        match part.role() {
            Role::None => return,
            Role::Open if u.min(v).min(1.0 - u - v) < SEAM_WIDTH => {
                self.seams.push((hit.t, transmittance));
            }
            _ => self.dimming.cross(transmittance, part, hit.is_front()),
        }
        self.grazed = None;
    }
}

impl Collector for Transmission<'_> {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::Every
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.dimming.product == 0.0 { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        self.pass(self.transmittance(&hit));
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        match self.transmittance(&hit) {
            0.0 => self.pass(0.0),
            transmittance => self.grazed = self.grazed.map(|least| least.min(transmittance)),
        }
    }

    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        self.cross(&hit, || Part::COLLIDER);
    }

    #[inline(always)]
    fn offer_on_mesh(&mut self, hit: Hit, mesh: &Mesh) {
        self.cross(&hit, || mesh.0.shells().part(hit.primitive));
    }

    #[inline(always)]
    fn leave_body(&mut self) {
        self.dimming.leave_body();
    }
}
