//! Lights what the camera sees. Shadows, ambient occlusion and reflections are all further casts.

use std::array::from_fn;
use std::sync::LazyLock;

use planecast::vector::{dot, magnitude, normalize};
use planecast::{Caster, Ray, Rays, Result};
use rayon::prelude::*;

use super::BATCH;
use super::grid::Grid;
use super::sight::{self, Sight, Surface, Veil};
use super::space::{Vector, across, step};
use super::stage::{BLOCKERS, Look, SHEETS, SOLIDS, Stage};
use crate::colour::Colour;

/// Each pixel is the mean of this many samples across, and as many down.
pub const SAMPLES_ACROSS: usize = 2;

static TO_SUN: LazyLock<Vector> = LazyLock::new(|| normalize([-0.36, 0.82, -0.45]));
const SUN_RADIUS: f32 = 0.04;
const SUN: Colour = Colour([1.2, 1.05, 0.88]);
const SKY: Colour = Colour([0.25, 0.29, 0.45]);
const GROUND: Colour = Colour([0.2, 0.22, 0.38]);
const HAZE: Colour = Colour([0.01, 0.012, 0.04]);
/// Only things this near shade a point from the sky.
const OCCLUSION_T_MAX: f32 = 1.2;
/// How far above a surface its rays start, so that they clear its own facets.
const LIFT: f32 = 0.005;

/// The picture's sRGB pixels, and how many rays it took to light them.
pub fn picture(
    stage: &Stage,
    rays: Rays<'_>,
    sights: &[Sight],
    width: usize,
) -> Result<(Vec<[u8; 3]>, u64)> {
    let columns = width * SAMPLES_ACROSS;
    let mut lighting = Lighting { stage, rays, sights, caster: Caster::new()?, rays_cast: 0 };
    let sun = lighting.sun(Grid { columns, tile: 4 })?;
    let sky = lighting.sky(Grid { columns, tile: 8 })?;
    let mirrored = lighting.reflections()?;

    let sample = |index: usize| {
        let light = Light { sun: sun[index], sky: sky[index], mirrored: mirrored[index] };
        expose(shade(stage, &rays.get(index).unwrap_or_default(), &sights[index], &light))
    };
    let pixel = |index: usize| {
        let corner = SAMPLES_ACROSS * (index / width * columns + index % width);
        let places = (0..SAMPLES_ACROSS.pow(2))
            .map(|it| corner + it / SAMPLES_ACROSS * columns + it % SAMPLES_ACROSS);
        let sum = places.fold(Colour::default(), |sum, place| sum + sample(place));
        (sum * (SAMPLES_ACROSS as f32).powi(-2)).to_srgb()
    };
    let pixels = (0..sights.len() / SAMPLES_ACROSS.pow(2)).into_par_iter().map(pixel).collect();
    Ok((pixels, lighting.rays_cast))
}

/// Casts rays from the surfaces that the camera sees.
struct Lighting<'a> {
    stage: &'a Stage,
    rays: Rays<'a>,
    sights: &'a [Sight],
    caster: Caster,
    rays_cast: u64,
}

impl Lighting<'_> {
    /// The share of sunlight that reaches each sample: solids block it, and glass tints it.
    fn sun(&mut self, grid: Grid) -> Result<Vec<Colour>> {
        let (stage, [right, up]) = (self.stage, across(*TO_SUN));
        let aim = |sample: usize, _: &Ray, _: &Surface| {
            let [x, y] = grid.disc_point(sample);
            step(step(*TO_SUN, right, SUN_RADIUS * x), up, SUN_RADIUS * y)
        };
        let light = self.gather(aim, |caster, rays| {
            let blocked = caster.any(&stage.scene, &BLOCKERS, rays)?;
            let sheets = caster.all(&stage.scene, &SHEETS, rays)?;
            let passed = |(&blocked, hits)| match blocked {
                true => Colour::default(),
                false => Veil::new(stage, hits).passed,
            };
            Ok(blocked.iter().zip(sheets.iter()).map(passed).collect())
        })?;
        Ok(grid.share(&light, self.sights))
    }

    /// The share of the sky that each sample sees.
    fn sky(&mut self, grid: Grid) -> Result<Vec<Colour>> {
        let (scene, nearby) = (&self.stage.scene, BLOCKERS.with_t_max(OCCLUSION_T_MAX));
        let aim = |sample: usize, _: &Ray, surface: &Surface| {
            let ([x, y], [right, up]) = (grid.disc_point(sample), across(surface.normal));
            let outwards = surface.normal.map(|it| it * (1.0 - x * x - y * y).sqrt());
            step(step(outwards, right, x), up, y)
        };
        let light = self.gather(aim, |caster, rays| {
            let open = |blocked| Colour::WHITE * if blocked { 0.15 } else { 1.0 };
            Ok(caster.any(scene, &nearby, rays)?.into_iter().map(open).collect())
        })?;
        Ok(grid.share(&light, self.sights))
    }

    /// What each sample would show if it were a mirror.
    fn reflections(&mut self) -> Result<Vec<Colour>> {
        let stage = self.stage;
        let aim = |_, ray: &Ray, surface: &Surface| reflect(ray.direction(), surface.normal);
        self.gather(aim, |caster, rays| {
            let solids = caster.nearest(&stage.scene, &SOLIDS, rays)?;
            let mut sights = Vec::new();
            sight::extend(&mut sights, stage, &solids, &*caster.all(&stage.scene, &SHEETS, rays)?);
            let light =
                Light { sun: Colour::WHITE * 0.8, sky: Colour::WHITE * 0.8, mirrored: HAZE };
            let seen = rays.par_iter().zip(&sights);
            Ok(seen.map(|(ray, sight)| shade(stage, ray, sight, &light)).collect())
        })
    }

    /// Sends one ray from each sample where `aim` says, and keeps the light that `cast` finds.
    fn gather(
        &mut self,
        aim: impl Fn(usize, &Ray, &Surface) -> Vector + Sync,
        cast: impl Fn(&Caster, &[Ray]) -> Result<Vec<Colour>>,
    ) -> Result<Vec<Colour>> {
        let leave = |sample: usize| {
            let (ray, surface) = (self.rays.get(sample)?, self.sights[sample].surface?);
            let origin = step(ray.point_at(surface.t), surface.normal, LIFT);
            Some(Ray::new(origin, aim(sample, &ray, &surface)))
        };
        let mut light = Vec::with_capacity(self.sights.len());
        for first in (0..self.sights.len()).step_by(BATCH) {
            let samples = (first..self.sights.len().min(first + BATCH)).into_par_iter();
            let rays: Vec<Ray> = samples.map(|sample| leave(sample).unwrap_or_default()).collect();
            self.rays_cast += rays.iter().filter(|ray| ray.is_valid()).count() as u64;
            light.extend(cast(&self.caster, &rays)?);
        }
        Ok(light)
    }
}

/// What arrives at a surface.
struct Light {
    sun: Colour,
    sky: Colour,
    mirrored: Colour,
}

fn shade(stage: &Stage, ray: &Ray, sight: &Sight, light: &Light) -> Colour {
    let Some(Surface { shape, t, normal }) = sight.surface else {
        return sight.veil.over(surroundings(ray.direction()));
    };
    let diffuse =
        SUN * light.sun * dot(normal, *TO_SUN).max(0.0) + SKY * light.sky * (0.8 + 0.2 * normal[1]);
    let grazing = (1.0 - dot(normal, ray.direction()).abs()).powi(5);
    sight.veil.over(match *stage.look(shape) {
        Look::Solid { colour, metal: true, .. } => colour * (diffuse * 0.3 + light.mirrored * 1.1),
        Look::Solid { colour, .. } => (colour * diffuse).mix(light.mirrored, 0.05 + 0.6 * grazing),
        Look::Lamp(colour) => colour,
        Look::Ground | Look::Sheet(_) => {
            let point = ray.point_at(t);
            let lit = (ground(point) * diffuse).mix(light.mirrored, 0.04 + 0.15 * grazing);
            // A pool of light around the stage, which fades into the haze.
            let distance = magnitude([(point[0] - 0.3) / 6.0, 0.0, point[2] / 4.8]);
            HAZE.mix(lit, (-distance * distance).exp())
        }
    })
}

/// The ground's colour, with a line every unit.
fn ground(point: Vector) -> Colour {
    let (sin, cos) = 32f32.to_radians().sin_cos();
    let [u, v] = [cos * point[0] - sin * point[2], sin * point[0] + cos * point[2]];
    let off_line = (u - u.round()).abs().min((v - v.round()).abs());
    GROUND * (1.0 + 0.7 * (1.0 - off_line / 0.022).max(0.0))
}

/// The light from where there is nothing to hit: a dusk sky, and a large lamp around the sun.
fn surroundings(direction: Vector) -> Colour {
    let lamp = ((dot(direction, *TO_SUN) - 0.93) / 0.04).clamp(0.0, 1.0);
    HAZE.mix(SKY * 1.6, direction[1].max(0.0).powi(2)) + SUN * (12.0 * lamp * lamp)
}

fn reflect(direction: Vector, normal: Vector) -> Vector {
    step(direction, normal, -2.0 * dot(direction, normal))
}

/// Rolls highlights off towards white, where clipping would leave hard edges.
fn expose(Colour(light): Colour) -> Colour {
    const KNEE: f32 = 0.7;
    let above = |i: usize| (1.0 - KNEE) * ((light[i] - KNEE).max(0.0) / (1.0 - KNEE)).tanh();
    Colour(from_fn(|i| light[i].min(KNEE) + above(i)))
}
