//! A world's shapes, and the sites that they are shared out among.

use std::collections::{BTreeMap, BTreeSet};

use super::part::{FURTHEST, Part};
use super::rebasing::Rebasing;
use super::shape::{WorldGeometry, WorldShape};
use super::site::Site;
use crate::error::Result;
use crate::geometry::double::{self, Vector};
use crate::geometry::{Aabb, Collider, Origin};
use crate::scene::id_map::IdMap;
use crate::scene::{ShapeId, check_shape};

/// Only this many sites hold the planes, or memory would grow with the product of the two.
pub const MOST_SITES_WITH_PLANES: usize = 8;
/// Sites are kept in their order along this line. Its coordinates sum to 2.
const LINE: Vector = [1.0, 0.618, 0.382];
/// A part that finds no site among so many starts another, or sites in a wall across the line would take
/// time that grows with their square.
const MOST_SITES_TRIED: usize = 1 << 10;
const NOTHING: Part = Part { bounds: Aabb::EMPTY, limit: f64::INFINITY };

/// Names a site. Those that lie near one another have keys that do.
pub type Key = i64;

#[derive(Clone, Debug)]
pub struct Entry {
    pub shape: WorldShape,
    /// That of each of its parts.
    pub sites: Box<[Key]>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub rebasing: Rebasing,
    pub shapes: IdMap<Entry>,
    pub next_id: u32,
    /// There is always one.
    pub sites: BTreeMap<Key, Site>,
    /// The sites that hold the planes.
    pub hosts: Vec<Key>,
    pub planes: BTreeSet<ShapeId>,
    /// Whether it has ever held a sphere or a capsule, or a flattened mesh.
    pub has_round_shapes: bool,
    has_copies: bool,
}

fn key_of(place: f64) -> Key {
    // As in `f64::total_cmp`, so that keys sort as the places do.
    let bits = (place + 0.0).to_bits().cast_signed();
    bits ^ ((bits >> 63).cast_unsigned() >> 1).cast_signed()
}

impl State {
    pub fn new(rebasing: Rebasing) -> Self {
        let site = Site::new(rebasing.origin().unwrap_or_default(), NOTHING, true);
        let key = key_of(double::dot(LINE, site.origin.position()));
        let (sites, hosts) = ([(key, site)].into(), vec![key]);
        let (shapes, next_id, planes, has_round_shapes, has_copies) = Default::default();
        Self { rebasing, shapes, next_id, sites, hosts, planes, has_round_shapes, has_copies }
    }

    /// The origin of the site that `part` would be put in.
    pub fn origin_for(&self, part: &Part) -> Origin {
        self.find(part, &[]).map_or_else(|| self.new_origin(part), |key| self.sites[&key].origin)
    }

    fn new_origin(&self, part: &Part) -> Origin {
        self.rebasing.origin().unwrap_or_else(|| part.origin())
    }

    fn suits(&self, site: &Site, part: &Part) -> bool {
        self.rebasing != Rebasing::Auto || site.suits(part)
    }

    /// A site that suits `part`, and is not `taken`.
    fn find(&self, part: &Part, taken: &[Key]) -> Option<Key> {
        let mut keys = Key::MIN..=Key::MAX;
        if !part.is_empty() && self.rebasing == Rebasing::Auto {
            let reach =
                2.0 * (part.limit.min(FURTHEST) + 2.0 * double::max_abs(part.bounds.size()));
            let place = double::dot(LINE, part.bounds.centre());
            keys = key_of(place - reach)..=key_of(place + reach).saturating_add(1 << 10);
        }
        let suits = |(key, site): &(&Key, &Site)| !taken.contains(key) && self.suits(site, part);
        self.sites.range(keys).take(MOST_SITES_TRIED).find(suits).map(|(&key, _)| key)
    }

    /// Starts a site, which is to hold `span`.
    pub fn found(&mut self, origin: Origin, span: Part) -> Result<Key> {
        let mut site = Site::new(origin, span, self.hosts.len() < MOST_SITES_WITH_PLANES);
        for &id in self.planes.iter().filter(|_| site.has_planes) {
            site.scene.insert(id, self.entry(id)?.shape.rounded(0, origin))?;
        }
        let mut key = key_of(double::dot(LINE, origin.position()));
        // After a few steps it leaps over the keys that other sites in the same place have taken.
        for step in 1.. {
            if !self.sites.contains_key(&key) {
                break;
            }
            key += if step % 64 == 0 { self.sites.len() as Key } else { 1 };
        }
        self.hosts.extend(site.has_planes.then_some(key));
        self.sites.insert(key, site);
        Ok(key)
    }

    /// Drops those of these sites that hold nothing, unless no other is left.
    pub fn tidy(&mut self, keys: impl IntoIterator<Item = Key>) {
        for key in keys {
            if self.sites.len() > 1 && self.sites.get(&key).is_some_and(Site::is_vacant) {
                self.sites.remove(&key);
                self.hosts.retain(|&host| host != key);
            }
        }
    }

    pub fn entry(&self, id: ShapeId) -> Result<&Entry> {
        self.shapes.entry(id).ok_or_else(|| crate::scene::unknown(id))
    }

    fn site(&mut self, key: Key) -> &mut Site {
        self.sites.get_mut(&key).expect("a site outlives its shapes")
    }

    /// Adds or replaces a shape, and leaves no site behind that is of no use. After an error, nothing
    /// has changed.
    pub fn edit(&mut self, id: ShapeId, shape: WorldShape) -> Result<()> {
        let old = self.shapes.entry(id).map(|it| it.sites.clone()).unwrap_or_default();
        let lone = self.sites.keys().copied().next().filter(|_| self.sites.len() == 1);
        self.put(id, shape, &old)?;
        self.tidy(old.into_iter().chain(lone));
        self.return_to_zero()
    }

    /// Gives up the origin of a lone site that has grown to surround zero. Every shape is rounded anew.
    fn return_to_zero(&mut self) -> Result<()> {
        // A flattened mesh would need its copy built again.
        if let Some((&key, site)) = self.sites.first_key_value()
            && self.sites.len() == 1
            && self.rebasing == Rebasing::Auto
            && !self.has_copies
            && site.could_be_at_zero()
        {
            let span = std::mem::replace(&mut self.site(key).span, NOTHING);
            let zero = self.found(Origin::ZERO, span)?;
            for (id, entry) in self.shapes.clone().entries().filter(|(_, it)| it.sites.len() == 1) {
                self.put(id, entry.shape.clone(), &[zero])?;
            }
            self.tidy([key]);
        }
        Ok(())
    }

    /// Refuses a shape that a scene which is to hold it would, but for a rectangle's clip.
    pub fn check(&self, id: ShapeId, shape: &WorldShape) -> Result<()> {
        shape.placement.rounded().check().map_err(|flaw| flaw.of(id))?;
        let fits = |index, origin| check_shape(id, &shape.rounded(index, origin));
        if shape.plane().is_some() {
            let origins = self.hosts.iter().map(|key| self.sites[key].origin);
            return origins.chain([Origin::ZERO]).try_for_each(|origin| fits(0, origin));
        }
        shape.parts().iter().enumerate().try_for_each(|(at, part)| fits(at, self.origin_for(part)))
    }

    /// Adds or replaces a shape. Each part goes to its `preferred` site if that suits it.
    pub fn put(&mut self, id: ShapeId, shape: WorldShape, preferred: &[Key]) -> Result<()> {
        shape.placement.rounded().check().map_err(|flaw| flaw.of(id))?;
        let parts = shape.parts();
        // With several scenes to change, a fault must show before the first is changed.
        if parts.len() != 1 {
            self.check(id, &shape)?;
        }
        let sites = self.share_out(id, &shape, &parts, preferred)?;

        self.planes.extend(shape.plane().map(|_| id));
        self.has_copies |= shape.mesh().is_some() && shape.placement.flattens();
        self.has_round_shapes |= matches!(
            shape.geometry,
            WorldGeometry::Collider(Collider::Sphere { .. } | Collider::Capsule { .. })
        );
        let old = self.shapes.remove(id).map(|it| it.sites).unwrap_or_default();
        self.shapes.insert(id, Entry { shape, sites: sites.clone() });
        self.next_id = self.next_id.max(id.index() + 1);
        old.iter().filter(|it| !sites.contains(it)).try_for_each(|&key| self.leave(key, id))
    }

    /// Puts each part in a site's scene, and returns those sites.
    fn share_out(
        &mut self,
        id: ShapeId,
        shape: &WorldShape,
        parts: &[Part],
        preferred: &[Key],
    ) -> Result<Box<[Key]>> {
        for key in if parts.is_empty() { self.hosts.clone() } else { Vec::new() } {
            self.site(key).put(id, shape, 0, &NOTHING)?;
        }
        // A rectangle is clipped within one scene.
        let of_clip = shape.clip.and_then(|clip| self.shapes.entry(clip)?.sites.first().copied());
        let mut keys = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let suits = |key: &Key| !keys.contains(key) && self.suits(&self.sites[key], part);
            let known = of_clip.or(preferred.get(index).copied().filter(suits));
            let key = match known.or_else(|| self.find(part, &keys)) {
                Some(key) => key,
                None => self.found(self.new_origin(part), *part)?,
            };
            let is_new = self.sites[&key].is_vacant() && known.is_none();
            self.site(key)
                .put(id, shape, index, part)
                .inspect_err(|_| self.tidy(is_new.then_some(key)))?;
            keys.push(key);
        }
        Ok(keys.into())
    }

    /// Takes a shape out of a site that it has left. The rectangles that it clips follow it.
    fn leave(&mut self, key: Key, id: ShapeId) -> Result<()> {
        if self.site(key).remove(id).is_ok() {
            return Ok(());
        }
        let clipped = self.sites[&key].scene.iter().filter(|(_, it)| it.clip() == Some(id));
        for user in Vec::from_iter(clipped.map(|(user, _)| user)) {
            self.put(user, self.entry(user)?.shape.clone(), &[])?;
        }
        self.site(key).remove(id)
    }

    pub fn remove(&mut self, id: ShapeId) -> Result<WorldShape> {
        let Entry { shape, sites } = self.entry(id)?.clone();
        let holders = if shape.plane().is_some() { self.hosts.clone() } else { sites.to_vec() };
        holders.into_iter().try_for_each(|key| self.site(key).remove(id))?;
        self.shapes.remove(id);
        self.planes.remove(&id);
        self.tidy(sites);
        Ok(shape)
    }
}
