//! A point from which any ray can leave a hit, and still meet every wall around it.

use super::bvh::any_leaf;
use super::mesh::Packs;
use super::point::Facet;
use super::record::ShapeKind;
use super::{Contact, Hit, Scene, ShapeId, Store};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::vector::max_abs;
use crate::geometry::{Bounds, Ray};

/// The clearance from a surface, as a share of the lengths that were rounded to place it. It is twice
/// a near miss's tolerance, which a rotation may raise by √3. It is alike on every axis, so that no
/// hit of the next ray can be mistaken for one behind this surface.
const CLEARANCE: f64 = 4.0 * ROUNDING as f64;
/// No clearance is more than this share of the largest coordinates of the point and of a box.
const SEARCH: f32 = 8.0 * CLEARANCE as f32;
/// More than the rounding that tilts the triangles of one flat face.
const LEAST_APPROACH: f64 = 1.0 / 1024.0;
/// A sharp wedge takes many pushes from one wall and the other.
const MOST_ROUNDS: usize = 1 << 8;

impl Scene {
    /// The hit's [point](Scene::point_at), moved just to the side that `ray` came from, and clear of
    /// the other walls of a corner. It is `None` for a miss.
    ///
    /// A ray from the point itself passes through the surface if it heads into it, and near a corner
    /// through the next wall too. A ray from here hits them.
    ///
    /// ```
    /// use planecast::{Collider, Query, Ray, Scene, Transform};
    ///
    /// let mut room = Scene::new();
    /// room.add(Collider::Box { size: [4.0; 3] }.placed(Transform::IDENTITY))?;
    /// let cast = |ray: &Ray| room.raycast(ray, &Query::new(), |_, _| true);
    ///
    /// let into_a_corner = Ray::new([0.0; 3], [1.0, 1.0, 1.0]);
    /// let spawn = room.spawn_at(&into_a_corner, &cast(&into_a_corner)?.unwrap()).unwrap();
    /// assert!(spawn.iter().all(|it| (1.9999..2.0).contains(it)));
    /// assert!(cast(&Ray::new(spawn, [-1.0, 1.0, -1.0]))?.is_some());
    /// # Ok::<(), planecast::Error>(())
    /// ```
    pub fn spawn_at(&self, ray: &Ray, hit: &Hit) -> Option<[f32; 3]> {
        let point = self.locate(ray, hit)?;
        let mut direction = widen(ray.direction());
        if let Some(normal) = self.normal_at(ray, hit) {
            // For a ray that grazes the surface, only the hit knows which side it came from.
            let faces_us = hit.is_front() || hit.contact() == Contact::Sphere;
            let inwards = double::scale(widen(normal), if faces_us { -1.0 } else { 1.0 });
            if hit.contact() != Contact::Ray {
                direction = inwards;
            }
            let lack = LEAST_APPROACH * double::length(direction) - double::dot(inwards, direction);
            direction = double::add(direction, double::scale(inwards, lack.max(0.0)));
        }
        let mut corner = Corner { point, direction, walls: Vec::new() };
        corner.gather(&self.store);
        Some(narrow(corner.clear_point()))
    }
}

/// The surfaces around a hit.
struct Corner {
    point: Vector,
    direction: Vector,
    /// Each faces the side that the ray came from, and has its clearance.
    walls: Vec<(Facet, f64)>,
}

impl Corner {
    /// Takes in a surface whose coordinates were rounded at this `length`, if it is near.
    fn add(&mut self, facet: Option<Facet>, length: f64) {
        let Some(facet) = facet else { return };
        let height = facet.height(self.point);
        let clearance = CLEARANCE * (double::length(self.point) + length);
        if height.abs() < 2.0 * clearance {
            // Within rounding of it, only the ray's direction tells the side.
            let is_behind = match height.abs() < 0.5 * clearance {
                true => double::dot(facet.normal, self.direction) > 0.0,
                false => height < 0.0,
            };
            let normal = double::scale(facet.normal, if is_behind { -1.0 } else { 1.0 });
            self.walls.push((Facet { normal, ..facet }, clearance.max(f32::MIN_POSITIVE.into())));
        }
    }

    fn gather(&mut self, store: &Store) {
        store.planes.iter().for_each(|it| self.add(Facet::of_plane(&it.plane), 0.0));
        let point = narrow(self.point);
        any_leaf(&store.tree().nodes[..], 0, &|_, it| is_near(it, point, 0.0), &mut |slot| {
            self.add_shape(store, slot);
            false
        });
    }

    fn add_shape(&mut self, store: &Store, slot: u32) {
        let record = &store.records[slot as usize];
        let shape = store.shapes.get(ShapeId(record.id));
        let Some(transform) = shape.and_then(|it| it.transform()) else { return };
        let position = widen(transform.position());
        let placed = double::length(position) + double::length(double::sub(self.point, position));
        match record.kind {
            ShapeKind::Rect => self.add(Facet::of_plane(&record.rect().plane), placed),
            ShapeKind::Capsule => {
                self.add(Facet::new(record.collider_frame().tangent_plane(self.point)), placed);
            }
            ShapeKind::Box => {
                let faces = (0..6).map(|face| Facet::new(record.collider_frame().face_plane(face)));
                faces.for_each(|facet| self.add(facet, placed));
            }
            ShapeKind::Mesh => {
                let (frame, tree) = (record.mesh_frame(), store.mesh(slot).0.tree());
                let ray = Ray::from_raw(narrow(self.point), [0.0; 3]);
                let (local, to_world) = (frame.localize(&ray).origin(), frame.to_world());
                let blur = max_abs(frame.sizes_at(&ray, 0.0)) + 2.0 * max_abs(frame.placement);
                any_leaf(tree, tree.root(false), &|_, it| is_near(it, local, blur), &mut |pack| {
                    let pack = tree.pack(pack);
                    let triangles = pack.triangles();
                    for corners in triangles.filter(|&it| is_near(&Bounds::around(it), local, blur))
                    {
                        let corners = corners.map(widen).map(&to_world);
                        let offsets = corners.map(|it| double::length(double::sub(it, self.point)));
                        self.add(
                            Facet::of_triangle(corners),
                            placed + offsets.into_iter().fold(0.0, f64::max),
                        );
                    }
                    false
                });
            }
        }
    }

    /// Pushes the point away from each wall in turn, until it is clear of all.
    fn clear_point(&self) -> Vector {
        let mut point = self.point;
        for _ in 0..MOST_ROUNDS {
            let mut is_clear = true;
            for (wall, clearance) in &self.walls {
                let lack = clearance - wall.height(point);
                if lack > 0.0 {
                    // Overshooting ends the rounds.
                    let push = double::scale(wall.normal, lack + 0.25 * clearance);
                    (point, is_clear) = (double::add(point, push), false);
                }
            }
            if is_clear {
                return point;
            }
        }
        // The ray came from where the wedge is wider.
        let way_back = |(wall, clearance): &(Facet, f64)| {
            let rise = -double::dot(wall.normal, self.direction);
            if rise > 0.0 { (clearance - wall.height(point)) / rise } else { 0.0 }
        };
        let way = self.walls.iter().map(way_back).fold(0.0, f64::max);
        double::sub(point, double::scale(self.direction, way))
    }
}

fn is_near(bounds: &Bounds, point: [f32; 3], blur: f32) -> bool {
    let size = max_abs(bounds.min).max(max_abs(bounds.max)) + max_abs(point) + blur;
    bounds.grown(SEARCH * size).contains(&Bounds { min: point, max: point })
}
