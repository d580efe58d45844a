//! A scene in f64. Its shapes are shared out among *sites*: f32 scenes, each about an origin of its own.

// Each module imports only from those above it.
pub(crate) mod part;
mod placement;
mod rebasing;
mod vectors;

pub(crate) mod clusters;
#[cfg_attr(not(feature = "io"), allow(dead_code, reason = "the readers use the rest"))]
pub(crate) mod vertices;

pub(crate) mod surface;
mod terrain;

pub(crate) mod mesh;

mod shape;

mod site;

mod state;

mod building;
mod editing;
#[cfg(feature = "io")]
pub(crate) mod layout;
mod locate;
#[cfg(feature = "io")]
mod saved;

mod face_normals;
mod locator;

pub(crate) mod cast;

use std::fmt;
use std::sync::Arc;

pub use cast::{
    Arrivals, PlaneCast, Runner, Trail, Values, WorldCamera, WorldDirections, WorldHits,
    WorldPlanes, WorldQuestion, WorldRays,
};
pub use face_normals::FaceNormals;
pub use locate::Arrival;
pub use locator::Locator;
pub use mesh::WorldMesh;
pub use placement::Placement;
pub use rebasing::Rebasing;
#[cfg(feature = "io")]
pub use saved::Restoring;
pub use shape::{WorldGeometry, WorldShape};
pub use vectors::Vectors;

use crate::cancel::CancelToken;
use crate::error::Result;
use crate::geometry::{Aabb, Origin};
use crate::scene::{Scene, ShapeId};
use crate::stop::Stop;
use state::State;

/// What a site and a shape take, beside their meshes and names.
const SITE_BYTES: usize = 2048;
const SHAPE_BYTES: usize = 640;

/// Shapes with names, placed in f64, to cast rays at from anywhere.
///
/// An answer is as precise as if the world were centred on the part that is hit, and the ray began
/// beside it. So map coordinates, degrees, distant sites and rays from a satellite need no care.
/// A clone is a snapshot that costs nothing, as a [`Scene`]'s is.
///
/// ```
/// use planecast::{Caster, Collider, Placement, World, WorldRays, WorldShape, ask};
///
/// let mut world = World::new();
/// let place = [431_250.37, 5_412_780.81, 12.0];
/// let post = world.add(WorldShape::new(Collider::Box { size: [0.1; 3] }, Placement::at(place)))?;
///
/// let rays = WorldRays::new([[431_250.4, 5_412_780.85, 700_000.0]], [[0.0, 0.0, -1.0]])?;
/// let hits = world.cast(&Caster::new()?, ask::Nearest::new(), rays)?;
/// assert_eq!(hits.hits()[0].shape(), Some(post));
/// assert!((hits.point(0).unwrap()[2] - 12.05).abs() < 1e-5);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone)]
pub struct World(Arc<State>);

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// A world with no shapes, which chooses its own origins.
    pub fn new() -> Self {
        Self::with_rebasing(Rebasing::Auto)
    }

    /// A world with no shapes, and perhaps an origin that is given.
    pub fn with_rebasing(rebasing: Rebasing) -> Self {
        Self(Arc::new(State::new(rebasing)))
    }

    /// The shape with this id.
    pub fn get(&self, id: ShapeId) -> Option<&WorldShape> {
        self.0.shapes.entry(id).map(|entry| &entry.shape)
    }

    /// A shape's name.
    pub fn name(&self, id: ShapeId) -> Option<&str> {
        self.get(id)?.name.as_deref()
    }

    /// Every shape, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ShapeId, &WorldShape)> {
        self.0.shapes.entries().map(|(id, entry)| (id, &entry.shape))
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.0.shapes.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id that the next shape will get.
    pub fn next_id(&self) -> ShapeId {
        ShapeId::new(self.0.next_id)
    }

    /// The number of triangles, counted once for each instance.
    pub fn triangle_count(&self) -> u64 {
        self.iter().filter_map(|(_, it)| it.mesh()).map(|it| it.triangle_count() as u64).sum()
    }

    /// The least and the greatest corner of the box around all shapes but planes, if there are any.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.bounds_until(&CancelToken::new()).expect("nothing can cancel the token")
    }

    /// The same, unless `token` stops it. Each instance that is turned may need a search of its mesh.
    ///
    /// # Errors
    /// [`Error::Cancelled`](crate::Error::Cancelled) if it does.
    pub fn bounds_until(&self, token: &CancelToken) -> Result<Option<[[f64; 3]; 2]>> {
        let mut bounds = Aabb::EMPTY;
        for (_, shape) in self.iter() {
            Stop::on(token).check()?;
            shape.grow(&mut bounds);
        }
        Ok(bounds.corners())
    }

    /// The f32 scenes that hold its shapes, each with its origin. Most worlds have one.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = (Origin, &Scene)> {
        self.0.sites.values().map(|site| (site.origin, &site.scene))
    }

    /// The site that holds most.
    pub fn main_site(&self) -> (Origin, &Scene) {
        let site = self.0.sites.values().max_by_key(|it| it.weight()).expect("a world has a site");
        (site.origin, &site.scene)
    }

    /// The origin of its [main site](Self::main_site).
    pub fn origin(&self) -> Origin {
        self.main_site().0
    }

    /// Whether any site's origin is not zero.
    pub fn is_rebased(&self) -> bool {
        self.sites().any(|(origin, _)| origin != Origin::ZERO)
    }

    /// Whether it holds a plane.
    pub fn has_planes(&self) -> bool {
        !self.0.planes.is_empty()
    }

    /// Whether it may hold a sphere or a capsule, whose normals cannot be had without the ray.
    pub fn has_round_shapes(&self) -> bool {
        self.0.has_round_shapes
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.own_bytes() + self.mesh_bytes().map(|(_, bytes)| bytes).sum::<usize>()
    }

    /// Those of its [bytes](Self::bytes) that an edited clone may come to copy.
    pub fn own_bytes(&self) -> usize {
        let of_site = |(_, scene): (_, &Scene)| SITE_BYTES + SHAPE_BYTES * scene.len();
        let names = self.iter().map(|(_, it)| it.name.as_deref().map_or(0, str::len));
        self.sites().map(of_site).chain(names).sum()
    }

    /// The rest of them, which clones share: those of each site's meshes, with a key that no other mesh has.
    pub fn mesh_bytes(&self) -> impl Iterator<Item = (u64, usize)> {
        let meshes = self.sites().flat_map(|(_, scene)| scene.store().meshes.iter());
        meshes.map(|mesh| (mesh.0.id.into(), mesh.host_bytes()))
    }

    #[cfg(feature = "io")]
    pub(crate) fn rebasing(&self) -> Rebasing {
        self.0.rebasing
    }

    /// Builds now what verifying a cast would first have to.
    pub fn prepare_to_verify(&self) {
        self.0.sites.values().for_each(|site| drop(site.reference()));
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shapes, sites) = (self.len(), self.0.sites.len());
        f.debug_struct("World").field("shapes", &shapes).field("sites", &sites).finish()
    }
}
