//! The bound on a hit's normal. It follows `shaders/normals.wgsl`.

use std::array::from_fn;

use super::approx::{Approx, DIVISION, ULP, largest};
use super::beam::{Beam, LENGTH};
use super::model::Model;
use super::plane::Equation;
use super::report::Fault;
use super::trial::Trial;
use crate::geometry::{OpenEnds, double};
use crate::scene::Hit;

impl Model {
    /// The normal of the surface that a beam's hit names, at any length.
    fn normal(&self, beam: &Beam, hit: &Hit) -> Option<[Approx; 3]> {
        let id = hit.shape()?;
        let plane =
            self.find(id, |layer| &layer.planes).or_else(|| Some(&self.rect(id)?.panel.plane));
        if let Some(&Equation([x, y, z, _])) = plane {
            return Some([x, y, z]);
        }
        if let Some(solid) = self.find(id, |layer| &layer.solids) {
            let sizes = solid.sizes().of_collider(beam, 0.0);
            let beam = beam.localized(&solid.rows, &solid.position);
            let ends = beam.is_decidable().then(|| solid.ends(&beam, sizes)).flatten();
            let anything = [Approx { value: 1.0, error: f64::INFINITY }; 3];
            let normal =
                |ends: [_; 2]| solid.normal(&ends[usize::from(!hit.is_front())], hit.primitive());
            return Some(ends.map_or(anything, normal));
        }
        let instance = self.find(id, |layer| &layer.instances)?;
        let blur = if instance.is_baked { ULP } else { 0.0 };
        Some(of_triangle(instance.mesh.corners(hit.primitive())?, blur, &instance.rows))
    }
}

/// The normal of a triangle whose mesh has these inverse `rows`, at any length. Each coordinate of
/// a corner may be off by the share `blur`.
fn of_triangle(corners: [[f32; 3]; 3], blur: f64, rows: &[[Approx; 3]; 3]) -> [Approx; 3] {
    let [a, b, c] = corners.map(|corner| {
        corner.map(Approx::input).map(|it| Approx { error: it.error + blur * it.size(), ..it })
    });
    let [u, v] = [b, c].map(|to| rescaled(from_fn(|i| to[i].minus(a[i]))));
    let local = rescaled(from_fn(|i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        Approx::dot([u[j], -u[k]], [v[k], v[j]])
    }));
    from_fn(|i| Approx::dot(local, rows.map(|row| row[i])))
}

/// Scales by the power of two that brings the largest component near 1, which rounds nothing.
fn rescaled(v: [Approx; 3]) -> [Approx; 3] {
    let size = largest(v.map(Approx::size));
    let factor = if size > 0.0 { (-size.log2().floor()).exp2() } else { 1.0 };
    v.map(|it| Approx { value: it.value * factor, error: it.error * factor })
}

impl Trial<'_> {
    pub(super) fn normal(&self, ray: usize, hit: &Hit, found: [f32; 3]) -> Result<(), Fault> {
        let beam = Beam::new(&self.sample.rays, ray, OpenEnds::Neither);
        let (truth, error) = match self.model.normal(&beam, hit) {
            None => ([0.0; 3], 0.0),
            Some(raw) => {
                let length = double::length(raw.map(|it| it.value));
                let drift = double::length(raw.map(|it| it.error)) / length;
                // A sliver's normal is lost in the rounding of its edges.
                if !(0.0..0.5).contains(&drift) {
                    return Ok(());
                }
                (raw.map(|it| it.value / length), drift / (1.0 - drift) + LENGTH + DIVISION + ULP)
            }
        };
        if (0..3).all(|i| (f64::from(found[i]) - truth[i]).abs() <= error) {
            return Ok(());
        }
        Err(Fault {
            reason: "the normal is outside its error bound",
            found: format!("{found:?}"),
            allowed: format!("{:?}, within {error:.1e}", double::narrow(truth)),
        })
    }
}
