//! Casts on the page's one thread.

use planecast::{Camera, Caster, Hit, Rays, Scene, ask};
use web_time::Instant;

use crate::model::Model;
use crate::picture::PIXELS;
use crate::timing::{LEAST_TIME, Timing};
use crate::{EVERY_HIT, Result};

pub fn pixels(caster: &Caster, scene: &Scene, camera: &Camera) -> Result<Vec<(Hit, [f32; 3])>> {
    Ok(caster.nearest_with_normals(scene, &EVERY_HIT, Rays::pixels(camera)?)?.into_inner())
}

pub fn time(caster: &Caster, model: &Model, camera: &Camera) -> Result<Timing> {
    let scene = &model.scene;
    let (rays, mut hits) = (Rays::pixels(camera)?, vec![Hit::MISS; PIXELS]);
    caster.cast_into(scene, ask::Nearest(EVERY_HIT), rays, &mut hits)?;
    let (start, mut casts) = (Instant::now(), 0);
    while start.elapsed() < LEAST_TIME {
        caster.cast_into(scene, ask::Nearest(EVERY_HIT), rays, &mut hits)?;
        casts += 1;
    }
    let taken = start.elapsed();
    Timing::new(model.reference(), camera, &hits, casts, taken)
}
