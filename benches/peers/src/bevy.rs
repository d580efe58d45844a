//! Bevy's `Ray3d::intersect_plane`.

use std::hint::select_unpredictable;
use std::sync::Arc;

use bevy_math::{Dir3, Vec3};
use bevy_shape::{InfinitePlane3d, Ray3d};

use crate::input::Input;
use crate::surfaces::{Surfaces, wide};
use crate::timing::Entrant;
use crate::trial::{BLOCK, Found, Nearest, ray_by_ray};

pub fn entrants(input: &Input) -> Vec<Entrant<'static>> {
    let Surfaces::Planes(planes) = &input.surfaces else { unreachable!("Bevy is given planes") };
    let planes: Vec<_> = planes.iter().map(convert_plane).collect();
    let rays: Arc<[Ray3d]> = input.rays.iter().map(convert_ray).collect();
    if let [(origin, plane)] = planes[..] {
        let cast = move |&ray: &Ray3d| ray.intersect_plane(origin, plane).unwrap_or(0.0);
        return vec![Entrant::new("one loop", ray_by_ray(rays, cast))];
    }

    // Which nesting the compiler vectorises better depends on the processor.
    let inner_planes = planes.clone();
    let planes_inside = move |&ray: &Ray3d| {
        let planes = inner_planes.iter().enumerate();
        planes.fold(Found::MISS, |best, (index, &plane)| nearer(best, ray, index, plane))
    };
    let rays_inside = move |rays: &[Ray3d], answers: &mut [Found]| {
        let (mut distances, mut indices) = ([f32::INFINITY; BLOCK], [u32::MAX; BLOCK]);
        for (index, &plane) in planes.iter().enumerate() {
            for ((&ray, t), best) in rays.iter().zip(&mut distances).zip(&mut indices) {
                Found { t: *t, index: *best } =
                    nearer(Found { t: *t, index: *best }, ray, index, plane);
            }
        }
        for ((answer, t), index) in answers.iter_mut().zip(distances).zip(indices) {
            *answer = Found { t, index };
        }
    };
    vec![
        Entrant::new("planes in the inner loop", ray_by_ray(rays.clone(), planes_inside)),
        Entrant::new("rays in the inner loop", Nearest::new(rays, 1, rays_inside)),
    ]
}

#[inline]
fn nearer(best: Found, ray: Ray3d, index: usize, plane: (Vec3, InfinitePlane3d)) -> Found {
    let t = ray.intersect_plane(plane.0, plane.1).unwrap_or(f32::INFINITY);
    let is_nearer = t < best.t;
    Found {
        t: select_unpredictable(is_nearer, t, best.t),
        index: select_unpredictable(is_nearer, index as u32, best.index),
    }
}

fn convert_ray(ray: &planecast::Ray) -> Ray3d {
    Ray3d::new(ray.origin().into(), Dir3::new_unchecked(ray.direction().into()))
}

fn convert_plane(plane: &planecast::Plane) -> (Vec3, InfinitePlane3d) {
    let normal = wide(plane.normal());
    let origin = normal * (-f64::from(plane.distance()) / normal.length_squared());
    (origin.as_vec3(), InfinitePlane3d { normal: Dir3::new_unchecked(plane.normal().into()) })
}
